export { show } from "../manage/history";
