// Says where the middle of a small map is. Close up, and with no imagery, nothing else would.

import { el } from "../../core/dom";
import { facts, fixed } from "../../core/format";
import { ask } from "../../core/server";
import { latestOnly } from "../../core/signal";
import { complain } from "../../core/toast";
import type { SmallMap } from "./small-map";

/** Farther out than this many metres to a pixel, no one town says where the map is. */
const COARSEST_NAMED_M = 1000;

export function addCaption(smallMap: SmallMap): void {
  const caption = el("p", { className: "pane-caption surface" });
  smallMap.element.append(caption);
  const run = latestOnly(complain);
  smallMap.onMove(() =>
    run(async (signal) => {
      const [lon, lat] = smallMap.centre();
      const coordinates = `${fixed(lat, 4)}, ${fixed(lon, 4)}`;
      caption.textContent = coordinates;
      if ((smallMap.map.getView().getResolution() ?? 0) > COARSEST_NAMED_M) return;
      const nearest = await ask("places/nearest", { lon, lat, limit: 1 }, signal);
      caption.textContent = facts(nearest.caption, coordinates);
    }),
  );
}
