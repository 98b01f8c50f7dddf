// Going to a place.

import { type Bounds, centerOf, cosLatitude, DEGREE_M, heightOf, type LonLat, widthOf } from "../core/bounds";
import { part } from "../core/dom";
import { base, draws, showAsBase } from "../core/selection";
import type { Area } from "../core/replies";
import { type Camera, jumps, swipe } from "../core/state";
import { scaleOf } from "../core/zone";
import { look, map, pointAt, size } from "./map";

// Room round a framed box, for the search box and the timeline.
const MARGIN_WIDTH_PIXELS = 40;
const MARGIN_HEIGHT_PIXELS = 150;
/** However small the window, a box is framed as if it had this much room each way. */
const MIN_ROOM_PIXELS = 100;
/** Tiles are sharpest at a whole scale, so one that is this near is taken. */
const SNAP_SCALES = 0.25;
const MERCATOR_TILE_PIXELS = 256;

export const isPhone = (): boolean => matchMedia("(width < 720px)").matches;

/** How much of the map an open panel hides: from the left on a desktop, from below on a phone. */
function hiddenPixels(): { left: number; bottom: number } {
  const { offsetWidth, offsetHeight } = part("panel");
  return isPhone() ? { left: 0, bottom: offsetHeight } : { left: offsetWidth, bottom: 0 };
}

/** Puts a camera's centre in the middle of the part of the map that can be seen. */
export function goTo(target: Camera): void {
  look(target);
  const { left, bottom } = hiddenPixels();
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
  const widthMetres = widthOf(bounds) * cosLatitude(center[1]) * DEGREE_M;
  const heightMetres = heightOf(bounds) * DEGREE_M;

  const [mapWidth, mapHeight] = size();
  const hidden = hiddenPixels();
  const roomAcross = Math.max(mapWidth - hidden.left - MARGIN_WIDTH_PIXELS, MIN_ROOM_PIXELS);
  const roomUp = Math.max(mapHeight - hidden.bottom - MARGIN_HEIGHT_PIXELS, MIN_ROOM_PIXELS);

  const fit = scaleOf(Math.max(widthMetres / roomAcross, heightMetres / roomUp));
  const whole = Math.round(fit);
  const scale = Math.abs(whole - fit) < SNAP_SCALES ? whole : fit;
  return { center, scale: Math.max(scale, closestScale) };
}

export const framingArea = (area: Area): Camera => framing(area.bounds, area.scale - 1);

export function goToArea(area: Area): void {
  if (!draws(base(), area.theme, area.vintages)) showAsBase(area.theme);
  swipe.set(null);
  goTo(framingArea(area));
}

/** The grid's scale for a Web Mercator zoom level. */
export const scaleOfZoom = (zoom: number, [, lat]: LonLat): number =>
  scaleOf((360 * DEGREE_M * cosLatitude(lat)) / (MERCATOR_TILE_PIXELS * 2 ** zoom));
