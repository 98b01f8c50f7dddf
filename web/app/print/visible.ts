// The layers and dates whose pixels show on the map. A browser's own Print cannot wait for the server, so they are
// asked for whenever the map has come to rest.

import { pause } from "../core/pause";
import { ask } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { camera, isPrinting, layers, revision, swipe, timelineMotion } from "../core/state";
import { boundsOf, crs, map } from "../map/map";
import { layersOn, type Side } from "../map/sides";

/** Outside the print view, someone who is still looking about costs the server nothing. */
const REST_MS = 800;

export interface VisibleLayer {
  side: Side;
  selection: string;
  /** Oldest first. Undefined if the server has not said. */
  vintages?: string[];
}

/** Left before right, and bottom first. Null while the answer is awaited. */
export const visibleLayersAnswer = new Signal<VisibleLayer[] | null>(null);

/** Every layer that might show, with no dates. */
function candidates(): VisibleLayer[] {
  const sides: Side[] = swipe.value ? ["left", "right"] : ["right"];
  return sides.flatMap((side) =>
    layersOn(side)
      .filter(({ opacity }) => opacity > 0)
      .map(({ selection }) => ({ side, selection })),
  );
}

export const visibleLayers = (): VisibleLayer[] => visibleLayersAnswer.value ?? candidates();

function extentOf(side: Side): [number, number, number, number] {
  const [left = 0, bottom = 0, right = 0, top = 0] = map.getView().calculateExtent();
  const divider = left + (right - left) * (swipe.value?.position ?? 0);
  return side === "left" ? [left, bottom, divider, top] : [divider, bottom, right, top];
}

async function askVintages({ side, selection }: VisibleLayer, signal: AbortSignal): Promise<VisibleLayer> {
  const extent = extentOf(side);
  if (extent[0] >= extent[2]) return { side, selection, vintages: [] };
  const stack = layersOn(side);
  const above = stack.slice(stack.findIndex((layer) => layer.selection === selection) + 1);
  const beneath = above.flatMap((layer) => (layer.opacity === 1 ? layer.selection : [])).join();
  const query = { theme: selection, bbox: boundsOf(extent), crs: crs(), extent, beneath };
  return { side, selection, vintages: (await ask("vintages", query, signal)).visible };
}

export function followVisibleLayers(): void {
  // A page that gives no date is better than one that gives a wrong one.
  const run = latestOnly(() => visibleLayersAnswer.set(candidates()));
  watch([camera, layers, swipe, revision, timelineMotion], () =>
    run(async (signal) => {
      visibleLayersAnswer.set(null);
      if (timelineMotion.value !== "still") return;
      if (!isPrinting.value) await pause(REST_MS);
      signal.throwIfAborted();
      const asked = await Promise.all(candidates().map((layer) => askVintages(layer, signal)));
      visibleLayersAnswer.set(asked.filter(({ vintages }) => vintages?.length !== 0));
    }),
  );
}
