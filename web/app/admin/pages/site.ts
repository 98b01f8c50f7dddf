export { show } from "../manage/site";
