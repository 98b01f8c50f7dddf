// Outlines the feature that was clicked or searched for.

import GeoJSON from "ol/format/GeoJSON";
import { Circle, Stroke, Style } from "ol/style";
import type { OverlayFeature } from "../core/replies";
import { readJson, url } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { complain } from "../core/toast";
import { Depth } from "../map/depth";
import { Drawing } from "../map/drawing";
import { MARK } from "../map/palette";
import { hits, outlinedHit } from "./at-pin";
import { chosenFeature } from "./state";

/** Clear of the pin, which marks the same point. */
const RING_PIXELS = 15;

function stroked(color: string, width: number): Style {
  const stroke = new Stroke({ color, width });
  return new Style({ stroke, image: new Circle({ radius: RING_PIXELS, stroke }) });
}

/** It has no fill, or a click within a district would tint all the imagery. */
const STYLE = [stroked("#ffffff", 6), stroked(MARK, 3)];

export function drawOutline(): void {
  const drawing = new Drawing(Depth.outline);
  const run = latestOnly(complain);
  watch([hits, chosenFeature], () =>
    run(async (signal) => {
      drawing.draw([]);
      const key = outlinedHit()?.key;
      if (!key) return;
      const feature = await readJson<OverlayFeature>(url(`api/overlays/${key.overlay}/features/${key.id}`), signal);
      const geometry = new GeoJSON().readGeometry(feature.geometry);
      if (geometry) drawing.draw([{ geometry, style: STYLE }]);
    }),
  );
}
