// The two sides of Compare's divider. Without one, the whole map counts as the right side, which shows the layers.

import type { LonLat } from "../core/bounds";
import { showAsBase } from "../core/selection";
import { type Layer, layers, swipe } from "../core/state";
import { size } from "./map";
import { pixelOf } from "./pixel";

export type Side = "left" | "right";

export function sideOf(point: LonLat): Side {
  const [x = 0] = pixelOf(point);
  return swipe.value && x < swipe.value.position * size()[0] ? "left" : "right";
}

/** Bottom first. */
export function layersOn(side: Side): Layer[] {
  return side === "left" && swipe.value ? [{ selection: swipe.value.selection, opacity: 1 }] : layers.value;
}

export const baseOn = (side: Side): string => layersOn(side)[0]?.selection ?? "";

export function showOn(side: Side, selection: string): void {
  if (side === "left" && swipe.value) swipe.set({ ...swipe.value, selection });
  else showAsBase(selection);
}
