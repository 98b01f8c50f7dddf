export { show } from "../manage/themes";
