// Going to a place.

import { type Bounds, centerOf, cosLatitude, DEGREE_M, heightOf, type LonLat, widthOf } from "../core/bounds";
import { part } from "../core/dom";
import { draws, showInStack } from "../core/selection";
import type { Area } from "../core/replies";
import { type Camera, jumps, layers, swipe } from "../core/state";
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

/** The point that is so many pixels right of and below the map's middle. */
function offMiddle(right: number, down: number): LonLat {
  const [x = 0, y = 0] = map.getView().getCenter() ?? [];
  const resolution = map.getView().getResolution() ?? 0;
  return pointAt([x + right * resolution, y - down * resolution]);
}

/** The middle of the part of the map that can be seen. */
export function visibleCenter(): LonLat {
  const { left, bottom } = hiddenPixels();
  return offMiddle(left / 2, -bottom / 2);
}

/** Puts a camera's centre in the middle of the part of the map that can be seen. */
export function goTo(target: Camera): void {
  look(target);
  const { left, bottom } = hiddenPixels();
  if (left || bottom) look({ ...target, center: offMiddle(-left / 2, bottom / 2) });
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
  const drawsArea = (selection: string): boolean => draws(selection, area.theme, area.vintages);
  if (!layers.value.some(({ selection }) => drawsArea(selection))) showInStack(area.theme);
  if (swipe.value && !drawsArea(swipe.value.selection)) swipe.set(null);
  goTo(framingArea(area));
}

/** The grid's scale for a Web Mercator zoom level. */
export const scaleOfZoom = (zoom: number, [, lat]: LonLat): number =>
  scaleOf((360 * DEGREE_M * cosLatitude(lat)) / (MERCATOR_TILE_PIXELS * 2 ** zoom));
