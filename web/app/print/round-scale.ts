// Holds the print view's map at a round scale, however it is zoomed.

import { cosLatitude, DEGREE_M } from "../core/bounds";
import { camera, units } from "../core/state";
import { look, map, size } from "../map/map";
import { isSameRatio, PIXEL_METRES, ratioOf, roundRatios, scaleOfRatio } from "./scales";

export const currentRatio = (): number => ratioOf(camera.value.scale);

/** The round scales that the map can reach here, the closest first. */
export function reachableRatios(): number[] {
  const closest = map.getView().getMinResolution() / PIXEL_METRES;
  const worldMetres = 360 * DEGREE_M * cosLatitude(camera.value.center[1]);
  const farthest = worldMetres / Math.max(...size()) / PIXEL_METRES;
  return roundRatios(units.value).filter((ratio) => ratio >= closest && ratio <= farthest);
}

export function nearestRatio(): number {
  const gap = (ratio: number): number => Math.abs(Math.log(ratio / currentRatio()));
  return reachableRatios().sort((a, b) => gap(a) - gap(b))[0] ?? currentRatio();
}

export function zoomToRatio(ratio: number): void {
  look({ center: camera.value.center, scale: scaleOfRatio(ratio) });
}

/** Near the world's edge the map cannot go just where it is sent. It is not sent again from where that left it. */
let fellShortAt: number | undefined;

export function keepScaleRound(): void {
  const wanted = nearestRatio();
  if (isSameRatio(wanted, currentRatio()) || currentRatio() === fellShortAt) return;
  zoomToRatio(wanted);
  fellShortAt = isSameRatio(wanted, currentRatio()) ? undefined : currentRatio();
}
