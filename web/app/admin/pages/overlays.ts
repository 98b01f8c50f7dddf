export { show } from "../manage/overlays/page";
