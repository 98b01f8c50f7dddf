// Going to a place.

import { type Bounds, centerOf, DEGREE_M, type LonLat, widthOf } from "../core/bounds";
import { part } from "../core/dom";
import { base, showAsBase, themeName, vintageName } from "../core/selection";
import type { Area } from "../core/server";
import { type Camera, jumps, swipe } from "../core/state";
import { scaleOf } from "../core/zone";
import { look, map, pointAt, size } from "./map";

/** Room for the search box and the timeline. */
const MARGIN_PIXELS = [40, 150] as const;

export const isPhone = (): boolean => matchMedia("(width < 720px)").matches;

/** How much of the map an open panel hides: from the left on a desktop, from below on a phone. */
function hiddenPixels(): [number, number] {
  const { offsetWidth, offsetHeight } = part("panel");
  return isPhone() ? [0, offsetHeight] : [offsetWidth, 0];
}

/** Puts a camera's centre in the middle of the part of the map that can be seen. */
export function goTo(target: Camera): void {
  look(target);
  const [left, bottom] = hiddenPixels();
  if (left || bottom) {
    const [x = 0, y = 0] = map.getView().getCenter() ?? [];
    const resolution = map.getView().getResolution() ?? 0;
    look({ ...target, center: pointAt([x - (left / 2) * resolution, y - (bottom / 2) * resolution]) });
  }
  jumps.set(jumps.value + 1);
}

/** The camera that shows all of a box, but no closer than `closestScale`. */
export function framing(bounds: Bounds, closestScale: number): Camera {
  const center = centerOf(bounds);
  const metres = [widthOf(bounds) * Math.cos((center[1] * Math.PI) / 180), bounds[3] - bounds[1]].map(
    (d) => d * DEGREE_M,
  );
  const hidden = hiddenPixels();
  const room = ([0, 1] as const).map((axis) => Math.max(size()[axis] - hidden[axis] - MARGIN_PIXELS[axis], 100));
  const fit = scaleOf(Math.max(...metres.map((length, axis) => length / (room[axis] ?? 1))));
  // Tiles are sharpest at a whole scale, so take one if it is near.
  const whole = Math.round(fit);
  return { center, scale: Math.max(Math.abs(whole - fit) < 0.25 ? whole : fit, closestScale) };
}

export const framingArea = (area: Area): Camera => framing(area.bounds, area.scale - 1);

export function goToArea(area: Area): void {
  const vintage = vintageName(base());
  const isThere = themeName(base()) === area.theme && (vintage === undefined || area.vintages.includes(vintage));
  if (!isThere) showAsBase(area.theme);
  swipe.set(null);
  goTo(framingArea(area));
}

/** The grid's scale for a Web Mercator zoom level. */
export const scaleOfZoom = (zoom: number, [, lat]: LonLat): number =>
  scaleOf((360 * DEGREE_M * Math.cos((lat * Math.PI) / 180)) / (256 * 2 ** zoom));
