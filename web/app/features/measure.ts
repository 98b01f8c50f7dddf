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

function route(corners: LonLat[]): number[][] {
  let previous = corners[0]?.[0] ?? 0;
  return corners.flatMap(([lon, lat], index) => {
    const [fromLon, fromLat] = corners[index - 1] ?? [lon, lat];
    const leg = EARTH.InverseLine(fromLat, fromLon, lat, lon);
    const pieces = Math.max(Math.ceil(leg.s13 / STRAIGHT_METRES), 1);
    return Array.from({ length: pieces }, (_, piece) => {
      const { lon2 = lon, lat2 = lat } = leg.Position((leg.s13 * (piece + 1)) / pieces);
      return [(previous = wrap(lon2, previous)), lat2];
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

/** Whether two sides cross, which would make one lobe's area count against the other's. */
function crossesItself(ring: number[][]): boolean {
  const side = (
    [ax = 0, ay = 0]: number[] = [],
    [bx = 0, by = 0]: number[] = [],
    [x = 0, y = 0]: number[] = [],
  ): number => (bx - ax) * (y - ay) - (by - ay) * (x - ax);
  const sides = ring.map((point, index) => [point, ring[(index + 1) % ring.length]]);
  return sides.some(([a, b], index) =>
    sides.slice(index + 2).some(([c, d]) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0),
  );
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
    map.getInteractions().forEach((interaction) => {
      if (interaction instanceof DoubleClickZoom) interaction.setActive(!isOpen);
    });
  });
  watch([corners, mode, units], () => {
    const isArea = mode.value === "area";
    const isEnough = corners.value.length >= (isArea ? 3 : 2);
    drawing.draw(shapes(corners.value, isArea && isEnough));
    undo.ariaDisabled = clear.ariaDisabled = String(corners.value.length === 0);
    const hint = isArea ? "Pick the corners of an area on the map." : "Pick two or more points on the map.";
    fill(result, ...(isEnough ? readings(corners.value, isArea) : [note(hint)]));
  });
  return { title: "Measure", body: div("body", options, result, div("actions", undo, clear)) };
}
