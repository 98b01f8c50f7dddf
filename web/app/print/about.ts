// What a printed page says under its map: the imagery and its dates, the credits, the coordinate system and the scale.

import { decimal } from "../core/coordinates";
import { type Child, div, el, span } from "../core/dom";
import * as format from "../core/format";
import { creditsInView, datedLabel } from "../core/selection";
import { camera, swipe, units } from "../core/state";
import { creditLine } from "../features/caption";
import { zone } from "../map/map";
import type { Side } from "../map/sides";
import { PIXEL_METRES, scaleName } from "./scales";
import { visibleLayers } from "./visible";

/** The scale bar is the first round length that is at least this long. */
const MIN_BAR_PIXELS = 70;
const FEET_IN_A_MILE = 5280;

function imageryOn(side: Side): string {
  const onSide = visibleLayers().filter((layer) => layer.side === side);
  return onSide.map(({ selection, vintages = [] }) => datedLabel(selection, vintages)).join("; ") || "No imagery";
}

const imagery = (): string =>
  swipe.value ? `Left: ${imageryOn("left")}. Right: ${imageryOn("right")}.` : imageryOn("right");

function scaleBar(ratio: number): HTMLElement {
  const metresPerPixel = ratio * PIXEL_METRES;
  const shortest = MIN_BAR_PIXELS * metresPerPixel;
  const small = format.lengthUnit(units.value).metres;
  const mile = small * FEET_IN_A_MILE;
  const unit = units.value === "us" && shortest > mile / 3 ? mile : small;
  const length = format.roundUp(shortest / unit);
  const metres = length * unit;
  const text = unit === mile ? `${format.number(length, 1)} mi` : format.distance(metres, units.value);

  const bar = div("bar");
  bar.style.width = `${metres / metresPerPixel}px`;
  return div("scale-bar", "0", bar, text);
}

export function aboutMap(ratio: number): Child[] {
  const credits = visibleLayers().flatMap(({ selection, vintages }) => creditsInView(selection, vintages));
  const system = zone.value ? `WGS 84, UTM zone ${zone.value.name}` : "Web Mercator, whose scale holds at the centre";
  return [
    div(
      "text",
      el("p", { className: "name" }, imagery()),
      el("p", { className: "detail" }, format.facts(`Centre ${decimal(camera.value.center)}`, system)),
      el("p", { className: "detail" }, creditLine(credits)),
    ),
    div(
      "scale",
      span("name", `Scale ${scaleName(ratio, units.value)}`),
      span("detail", "when printed at 100%"),
      scaleBar(ratio),
    ),
  ];
}
