// The browser's own Print, outside the print view. It gives no time to draw the map again, so the picture on screen
// is printed whole, enlarged or reduced to a round scale.

import { part } from "../core/dom";
import { camera, isPrinting, timelineMotion, units } from "../core/state";
import { size } from "../map/map";
import { LIGHT, palette } from "../map/palette";
import { describePage, mapRoom, neatline, page, removePage, showPage } from "./page";
import { ratioOf, roundRatioFrom } from "./scales";
import { followVisibleLayers } from "./visible";

function setSize({ style }: HTMLElement, width: number, height: number): void {
  style.width = `${width}px`;
  style.height = `${height}px`;
}

function layOut(): void {
  if (page.isConnected) return;
  timelineMotion.set("still");
  const [width, height] = size();
  const onScreen = ratioOf(camera.value.scale);
  setSize(part("frame"), width, height);
  neatline.classList.toggle("dark", palette.value !== LIGHT);
  showPage(height > width ? "portrait" : "landscape");

  // The words come first, since the map has the room that they leave.
  describePage(onScreen);
  const tightest = onScreen * Math.max(width / mapRoom.clientWidth, height / mapRoom.clientHeight);
  const ratio = roundRatioFrom(tightest, units.value);
  describePage(ratio);

  const enlargement = onScreen / ratio;
  part("frame").style.scale = String(enlargement);
  setSize(neatline, width * enlargement, height * enlargement);
}

function putBack(): void {
  if (isPrinting.value || !page.isConnected) return;
  for (const { style } of [part("frame"), neatline]) {
    for (const property of ["width", "height", "scale"]) style.removeProperty(property);
  }
  neatline.classList.remove("dark");
  removePage();
}

export function startBrowserPrint(): void {
  followVisibleLayers();
  addEventListener("beforeprint", layOut);
  addEventListener("afterprint", putBack);
}
