// What lies under the pin, and which of it the map shows there.

import type { Scene } from "../core/replies";
import { drawsScene } from "../core/selection";
import { Signal, watch } from "../core/signal";
import { camera, type Layer, layers, pin, swipe } from "../core/state";
import { layersOn, type Side, sideOf } from "../map/sides";

export const sideOfPin = (): Side => (pin.value ? sideOf(pin.value.point) : "right");

/** Those on the pin's side of Compare's divider, bottom first. */
export const layersAtPin = new Signal<Layer[]>([]);
watch([pin, layers, swipe, camera], () => layersAtPin.set(layersOn(sideOfPin())));

/** Within each theme, the one on top first. Null until they are known. */
export const scenesAtPin = new Signal<Scene[] | null>(null);

/** The scene that a selection draws at the pin. */
export function sceneDrawnBy(selection: string): Scene | undefined {
  return scenesAtPin.value?.find((scene) => drawsScene(selection, scene));
}

/** Those that can be seen at the pin: each layer's, down to the first opaque one. */
export function scenesShown(): Scene[] {
  const seen = [];
  for (const { selection, opacity } of layersAtPin.value.toReversed()) {
    const scene = sceneDrawnBy(selection);
    if (!scene || opacity === 0) continue;
    seen.push(scene);
    if (opacity === 1) break;
  }
  return seen;
}
