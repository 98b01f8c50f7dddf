// The pin. It belongs to the view and its link, so it stays whichever panel is open.

import type { Coordinate } from "ol/coordinate";
import { div, part } from "../core/dom";
import { watch } from "../core/signal";
import { isPrinting, panel, pin } from "../core/state";
import { areaAt } from "../map/coverage";
import { map, pointAt, project } from "../map/map";
import { mark } from "../map/marker";
import { onPick } from "../map/picking";
import { goToArea, isPhone } from "../map/travel";

/** A pin this near the panel counts as hidden, and is moved to twice as far. */
const PIN_MARGIN_PIXELS = 40;
const SLIDE_MS = 250;

/** Slides the map if the panel has opened over the pin. */
function keepPinInSight(): void {
  const view = map.getView();
  const [x = 0, y = 0] = (pin.value && map.getPixelFromCoordinate(project(pin.value.point))) ?? [];
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = part("panel");
  const right = offsetLeft + offsetWidth + PIN_MARGIN_PIXELS;
  const top = offsetTop - PIN_MARGIN_PIXELS;
  const bottom = offsetTop + offsetHeight + PIN_MARGIN_PIXELS;
  if (x > right || y < top || y > bottom) return;
  const across = isPhone() ? 0 : x - right - PIN_MARGIN_PIXELS;
  const up = isPhone() ? top - PIN_MARGIN_PIXELS - y : 0;
  const [east = 0, north = 0] = view.getCenter() ?? [];
  const resolution = view.getResolution() ?? 0;
  view.animate({ center: [east + across * resolution, north + up * resolution], duration: SLIDE_MS });
}

function pick(coordinate: Coordinate): void {
  if (panel.value === "measure" || panel.value === "download" || isPrinting.value) return;
  const area = areaAt(coordinate);
  if (area) return goToArea(area);
  pin.set({ point: pointAt(coordinate) });
  panel.set("here");
}

export function startPin(): void {
  mark(div("pin"), pin, ({ point }) => point);
  onPick("singleclick", pick);
  watch([panel, pin], () => {
    if (panel.value === "here" && !pin.value) panel.set(null);
  });
  // The panel grows as its answers come.
  new ResizeObserver(() => {
    if (panel.value === "here") keepPinInSight();
  }).observe(part("panel"));
}
