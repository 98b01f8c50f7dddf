// A dot for each area of imagery that is too small to see, and where a click on one leads.

import type { Coordinate } from "ol/coordinate";
import Point from "ol/geom/Point";
import { Circle, Fill, Stroke, Style } from "ol/style";
import { mayHaveMoreAreas } from "../core/areas";
import { around, type Bounds, intersects, type LonLat, widthOf, wrap } from "../core/bounds";
import { part } from "../core/dom";
import type { Area } from "../core/replies";
import { shown, themeName } from "../core/selection";
import { ask } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { areas, camera, revision } from "../core/state";
import { complain } from "../core/toast";
import { Depth } from "./depth";
import { Drawing } from "./drawing";
import { map, project, unproject, viewBounds } from "./map";
import { MARK } from "./palette";
import { framing, goTo, goToArea } from "./travel";

/** An area becomes a dot this many scales above the one at which it fills the screen. */
const DOT_AFTER_SCALES = 5;
const DOT_RADIUS_PIXELS = 6;
const DOT_REACH_PIXELS = 16;
/** Dots are fetched for this many times the view's width and height, so that a short pan uncovers no edge. */
const FETCH_REACH = 1.5;
/** How far a click zooms in where a dot may stand for areas that the server has left out. */
const THINNED_ZOOM_SCALES = 3;

const DOT = [
  new Style({ image: new Circle({ radius: 13, fill: new Fill({ color: `${MARK}33` }) }) }),
  new Style({
    image: new Circle({
      radius: DOT_RADIUS_PIXELS,
      fill: new Fill({ color: MARK }),
      stroke: new Stroke({ color: "#fff", width: 2 }),
    }),
  }),
];

let dotted: Area[] = [];
let isThinned = false;

/** The areas whose dots are within so many pixels of a place on the map, nearest first. */
function dotsNear(coordinate: Coordinate, pixels: number): Area[] {
  const reach = pixels * (map.getView().getResolution() ?? 0);
  const [x = 0, y = 0] = coordinate;
  const [here] = unproject(coordinate);
  const measured = dotted.map((area) => {
    const [dotX = 0, dotY = 0] = project([wrap(area.center[0], here), area.center[1]]);
    return { area, distance: Math.hypot(dotX - x, dotY - y) };
  });
  const near = measured.filter(({ distance }) => distance < reach);
  return near.sort((a, b) => a.distance - b.distance).map(({ area }) => area);
}

function boundsAroundAll(stack: Area[], nearLon: number): Bounds {
  const corners = stack.flatMap(({ bounds }): LonLat[] => {
    const west = wrap(bounds[0], nearLon);
    return [
      [west, bounds[1]],
      [west + widthOf(bounds), bounds[3]],
    ];
  });
  return around(corners);
}

function goToStack(stack: Area[], nearest: Area): void {
  const { center, scale } = framing(boundsAroundAll(stack, nearest.center[0]), nearest.scale);
  // One scale farther out, or the outermost dots would lie under the controls.
  goTo({ center, scale: scale + 1 });
}

/** Of areas on the same ground: one of a theme on show, and then the widest, from which the others can be seen. */
function bestOnSameGround(stack: Area[]): Area | undefined {
  const isShown = (area: Area): number => Number(shown().map(themeName).includes(area.theme));
  return stack.toSorted((a, b) => isShown(b) - isShown(a) || widthOf(b.bounds) - widthOf(a.bounds))[0];
}

/** Goes to the area of the nearest dot or, where dots lie on one another, near enough to tell them apart. */
export function followDotAt(coordinate: Coordinate): "followed" | "no-dot" {
  const [nearest] = dotsNear(coordinate, DOT_REACH_PIXELS);
  if (!nearest) return "no-dot";
  const stack = dotsNear(project(nearest.center), DOT_RADIUS_PIXELS);
  const isOneGround = stack.every(({ bounds }) => intersects(bounds, nearest.bounds));
  if (isThinned) goTo({ center: nearest.center, scale: camera.value.scale - THINNED_ZOOM_SCALES });
  else if (isOneGround) goToArea(bestOnSameGround(stack) ?? nearest);
  else goToStack(stack, nearest);
  return "followed";
}

export function drawAreaDots(): void {
  const dots = new Drawing(Depth.areas);
  const run = latestOnly(complain);

  watch([camera, areas, revision], () =>
    run(async (signal) => {
      const { areas: listed, total } = mayHaveMoreAreas()
        ? await ask("areas", { bbox: viewBounds(FETCH_REACH) }, signal)
        : { areas: areas.value, total: areas.value.length };
      isThinned = total > listed.length;
      dotted = listed.filter((area) => camera.value.scale > framing(area.bounds, -Infinity).scale + DOT_AFTER_SCALES);
      dots.draw(dotted.map(({ center }) => ({ geometry: new Point(center), style: DOT })));
    }),
  );
  map.on("pointermove", ({ coordinate, dragging }) => {
    part("map").classList.toggle("over-area", !dragging && dotsNear(coordinate, DOT_REACH_PIXELS).length > 0);
  });
}
