export { show } from "../manage/scenes/page";
