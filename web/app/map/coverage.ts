// An outline round each theme's imagery, where that imagery is not itself on show.

import MultiPolygon from "ol/geom/MultiPolygon";
import { Fill, Stroke, Style } from "ol/style";
import { shown, themeName } from "../core/selection";
import { ask } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { camera, revision, layers, showsOutlines, swipe } from "../core/state";
import { complain } from "../core/toast";
import { metresPerPixel } from "../core/zone";
import { Depth } from "./depth";
import { Drawing } from "./drawing";
import { viewBounds, zone } from "./map";
import { MARK } from "./palette";

const OUTLINED_FROM_SCALE = 20.5;

const EDGE = new Stroke({ color: `${MARK}b0`, width: 1.25, lineDash: [5, 4] });
const FAR_OUTLINE = new Style({ stroke: EDGE, fill: new Fill({ color: `${MARK}14` }) });
/** Close up, a tint could fill the whole screen. */
const NEAR_OUTLINE = new Style({ stroke: EDGE });

export function drawCoverage(): void {
  const outlines = new Drawing(Depth.coverage, false, "coverage");
  const run = latestOnly(complain);

  watch([camera, revision, layers, swipe, showsOutlines], () =>
    run(async (signal) => {
      if (!showsOutlines.value) return outlines.draw([]);
      // Whole scales, so that the server can reuse its answers.
      const query = { bbox: viewBounds(2), tolerance: metresPerPixel(Math.floor(camera.value.scale)) };
      const { features } = await ask("coverage", query, signal);
      // Close up, imagery on show is its own outline.
      const hidden = features.filter(
        ({ properties }) =>
          camera.value.scale >= OUTLINED_FROM_SCALE || !shown().map(themeName).includes(properties.theme),
      );
      const style = zone.value ? NEAR_OUTLINE : FAR_OUTLINE;
      outlines.draw(hidden.map(({ geometry }) => ({ geometry: new MultiPolygon(geometry.coordinates), style })));
    }),
  );
}
