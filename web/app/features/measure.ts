// Distance and area, on the WGS 84 ellipsoid whatever the map's projection.

import geodesic from "geographiclib-geodesic";
import { Eraser, Undo2 } from "lucide";
import { LineString, MultiPoint, Polygon } from "ol/geom";
import DoubleClickZoom from "ol/interaction/DoubleClickZoom";
import { Circle, Fill, Stroke, Style } from "ol/style";
import { type LonLat, wrap } from "../core/bounds";
import { button, div, el, fill, note, radios, span } from "../core/dom";
import * as format from "../core/format";
import { Signal, watch } from "../core/signal";
import { panel, units } from "../core/state";
import { Depth } from "../map/depth";
import { Drawing, type Shape } from "../map/drawing";
import { map, pointAt } from "../map/map";
import { MARK } from "../map/palette";
import { onPick } from "../map/picking";
import type { Panel } from "./panels";
import { unitsSwitch } from "./scale-bar";

const EARTH = geodesic.Geodesic.WGS84;
/** A longer leg is drawn in pieces, so that it curves as the shortest way does. */
const STRAIGHT_METRES = 20_000;

const LINE = [
  new Style({ stroke: new Stroke({ color: "#fff", width: 5.5 }), fill: new Fill({ color: `${MARK}30` }) }),
  new Style({ stroke: new Stroke({ color: MARK, width: 2.5 }) }),
];
const CORNER = new Style({
  zIndex: 1,
  image: new Circle({ radius: 5, fill: new Fill({ color: "#fff" }), stroke: new Stroke({ color: MARK, width: 2.5 }) }),
});

/** The points of the geodesics from corner to corner, with longitudes that run on past 180° without a jump. */
function route(corners: LonLat[]): number[][] {
  let previous = corners[0]?.[0] ?? 0;
  return corners.flatMap(([lon, lat], index) => {
    const [fromLon, fromLat] = corners[index - 1] ?? [lon, lat];
    const leg = EARTH.InverseLine(fromLat, fromLon, lat, lon);
    const pieces = Math.max(Math.ceil(leg.s13 / STRAIGHT_METRES), 1);
    return Array.from({ length: pieces }, (_, piece) => {
      const { lon2 = lon, lat2 = lat } = leg.Position((leg.s13 * (piece + 1)) / pieces);
      previous = wrap(lon2, previous);
      return [previous, lat2];
    });
  });
}

function shapes(corners: LonLat[], isClosed: boolean): Shape[] {
  if (corners.length === 0) return [];
  const geometry = isClosed
    ? new Polygon([route([...corners, ...corners.slice(0, 1)])])
    : new LineString(route(corners));
  return [
    { geometry, style: LINE },
    { geometry: new MultiPoint(corners), style: CORNER },
  ];
}

interface Edge {
  from: LonLat;
  to: LonLat;
}

/** Positive if the point is left of the edge's line, negative if right. */
function sideOf({ from: [fromX, fromY], to: [toX, toY] }: Edge, [x, y]: LonLat): number {
  return (toX - fromX) * (y - fromY) - (toY - fromY) * (x - fromX);
}

/** Two edges cross if each has its ends on either side of the other. */
function cross(a: Edge, b: Edge): boolean {
  return sideOf(a, b.from) * sideOf(a, b.to) < 0 && sideOf(b, a.from) * sideOf(b, a.to) < 0;
}

/** Whether two edges cross, which would make one lobe's area count against the other's. */
function crossesItself(ring: LonLat[]): boolean {
  const edges = ring.map((from, index): Edge => ({ from, to: ring[(index + 1) % ring.length] ?? from }));
  return edges.some((edge, index) => edges.slice(index + 2).some((other) => cross(edge, other)));
}

function readings(corners: LonLat[], isArea: boolean): HTMLElement[] {
  const figure = EARTH.Polygon(!isArea);
  for (const [lon, lat] of corners) figure.AddPoint(lat, lon);
  const { perimeter, area = 0 } = figure.Compute(false, true);
  const length = format.distance(perimeter, units.value);
  if (!isArea) return [span("figure", length)];
  const start = corners[0]?.[0];
  if (crossesItself(corners.map(([lon, lat]) => [wrap(lon, start), lat]))) {
    return [note("The outline crosses itself. Undo the last corner, or add more until it does not.")];
  }
  return [span("figure", format.area(Math.abs(area), units.value)), span("detail", `Perimeter ${length}`)];
}

export function measurePanel(): Panel {
  const corners = new Signal<LonLat[]>([]);
  const mode = new Signal("distance");
  const drawing = new Drawing(Depth.tools);
  const result = el("div", { className: "reading", role: "status" });
  const modes = [
    ["distance", "Distance"],
    ["area", "Area"],
  ] as const;
  const undo = button("Undo", () => corners.set(corners.value.slice(0, -1)), Undo2);
  const clear = button("Clear", () => corners.set([]), Eraser);
  const options = div(
    "actions spread",
    radios("Measure", [...modes], mode.value, (value) => mode.set(value)),
    unitsSwitch(),
  );

  onPick("click", (coordinate) => {
    if (panel.value === "measure") corners.set([...corners.value, pointAt(coordinate)]);
  });
  watch([panel], () => {
    const isOpen = panel.value === "measure";
    if (!isOpen) corners.set([]);
    for (const interaction of map.getInteractions().getArray()) {
      if (interaction instanceof DoubleClickZoom) interaction.setActive(!isOpen);
    }
  });
  watch([corners, mode, units], () => {
    const isArea = mode.value === "area";
    const isEnough = corners.value.length >= (isArea ? 3 : 2);
    drawing.draw(shapes(corners.value, isArea && isEnough));
    for (const action of [undo, clear]) action.ariaDisabled = String(corners.value.length === 0);
    const hint = isArea ? "Pick the corners of an area on the map." : "Pick two or more points on the map.";
    fill(result, ...(isEnough ? readings(corners.value, isArea) : [note(hint)]));
  });
  return { title: "Measure", body: div("body", options, result, div("actions", undo, clear)) };
}
