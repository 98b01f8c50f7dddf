// Where there is imagery: an outline for each theme, and a dot for each area that is too small to see.

import type { Coordinate } from "ol/coordinate";
import MultiPolygon from "ol/geom/MultiPolygon";
import Point from "ol/geom/Point";
import { Circle, Fill, Stroke, Style } from "ol/style";
import { wrap } from "../core/bounds";
import { part } from "../core/dom";
import { base, shown, themeName } from "../core/selection";
import type { Area } from "../core/replies";
import { ask } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { areas, camera, isPrinting, revision, layers, swipe } from "../core/state";
import { complain } from "../core/toast";
import { metresPerPixel } from "../core/zone";
import { Depth } from "./depth";
import { Drawing } from "./drawing";
import { map, project, unproject, viewBounds, zone } from "./map";
import { MARK } from "./palette";
import { framingArea } from "./travel";

/** An area becomes a dot this many scales above the one at which it fills the screen. */
const DOT_AFTER_SCALES = 5;
const OUTLINED_FROM_SCALE = 20.5;
const DOT_REACH_PIXELS = 16;

const EDGE = new Stroke({ color: `${MARK}b0`, width: 1.25, lineDash: [5, 4] });
const FAR_OUTLINE = new Style({ stroke: EDGE, fill: new Fill({ color: `${MARK}14` }) });
/** Close up, a tint could fill the whole screen. */
const NEAR_OUTLINE = new Style({ stroke: EDGE });
const DOT = [
  new Style({ image: new Circle({ radius: 13, fill: new Fill({ color: `${MARK}33` }) }) }),
  new Style({
    image: new Circle({ radius: 6, fill: new Fill({ color: MARK }), stroke: new Stroke({ color: "#fff", width: 2 }) }),
  }),
];

let dotted: Area[] = [];

/** The area whose dot is at a place on the map. Where dots overlap, the theme on show wins. */
export function areaAt(coordinate: Coordinate): Area | undefined {
  const reach = DOT_REACH_PIXELS * (map.getView().getResolution() ?? 0);
  const [x = 0, y = 0] = coordinate;
  const [here] = unproject(coordinate);
  const near = dotted.filter(({ center: [lon, lat] }) => {
    const [dotX = 0, dotY = 0] = project([wrap(lon, here), lat]);
    return Math.hypot(dotX - x, dotY - y) < reach;
  });
  return near.find((area) => area.theme === themeName(base())) ?? near[0];
}

export function drawCoverage(): void {
  const outlines = new Drawing(Depth.coverage);
  const dots = new Drawing(Depth.areas);
  const run = latestOnly(complain);

  watch([camera, areas], () => {
    dotted = areas.value.filter((area) => camera.value.scale > framingArea(area).scale + DOT_AFTER_SCALES);
    dots.draw(dotted.map(({ center }) => ({ geometry: new Point(center), style: DOT })));
  });
  // On a printed plan a dashed line would be taken for a boundary.
  watch([isPrinting, zone], () => outlines.layer.setVisible(!isPrinting.value || !zone.value));
  map.on("pointermove", ({ coordinate, dragging }) => {
    part("map").classList.toggle("over-area", !dragging && areaAt(coordinate) !== undefined);
  });

  watch([camera, revision, layers, swipe], () =>
    run(async (signal) => {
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
