// An overlay's labels: within polygons, along lines and above points. One that would overlap another is left out.

import { containsXY } from "ol/extent";
import type { FeatureLike } from "ol/Feature";
import { clipFlatLineStrings } from "ol/geom/flat/clip";
import { interpolatePoint } from "ol/geom/flat/interpolate";
import { lineStringLength } from "ol/geom/flat/length";
import RenderFeature from "ol/render/Feature";
import { Fill, Stroke, Style, Text } from "ol/style";
import type { Options } from "ol/style/Text";
import type { Overlay } from "../core/replies";
import { FONT } from "../map/palette";
import { casingOf, colourOf } from "./colours";
import { orientedBox } from "./oriented-box";
import { type Part, partsIn, type Window } from "./source-tiles";

/** Of a typical character, and of a line of text. */
const CHARACTER_PIXELS = 6.4;
const LINE_PIXELS = 16;
const MAX_LABEL_CHARACTERS = 40;
/** A name may be this many times as wide as what it names. A number must fit, or it could be the neighbour's. */
const NAME_OVERHANG = 3;
/** A road's number is no longer than this, and is written level. */
const MAX_NUMBER_CHARACTERS = 4;
const ALONG_LINE: Options = { placement: "line", maxAngle: Math.PI / 5 };
const ABOVE_POINT: Options = { offsetY: -13 };

function label(coordinates: number[], text: string, placement: Options): RenderFeature {
  const shown = text.length > MAX_LABEL_CHARACTERS ? `${text.slice(0, MAX_LABEL_CHARACTERS - 1)}…` : text;
  const options: Options = { ...placement, text: shown.replace(/\s+/g, " ") };
  const type = placement === ALONG_LINE ? "LineString" : "Point";
  return new RenderFeature(type, coordinates, [coordinates.length], 2, { options }, undefined);
}

/** Level if it fits so, and else along the polygon. Undefined if the polygon is too small for it. */
function placementWithin(polygon: Part[], text: string, resolution: number): Options | undefined {
  const box = orientedBox(polygon);
  if (!box) return {};
  const length = box.length / resolution;
  const breadth = box.breadth / resolution;
  const textWidth = Math.min(text.length, MAX_LABEL_CHARACTERS) * CHARACTER_PIXELS;
  const isName = text.replace(/\P{L}/gu, "").length > text.length / 2;
  if (isName) return length * NAME_OVERHANG >= textWidth ? {} : undefined;

  const needed = textWidth + LINE_PIXELS / 2;
  if (breadth < LINE_PIXELS || length < needed) return undefined;
  const levelWidth = Math.min(length / Math.cos(box.angle), breadth / Math.abs(Math.sin(box.angle)));
  return levelWidth >= needed ? {} : { rotation: -box.angle };
}

function pointLabels(points: Part[], features: Part[], { extent, resolution }: Window): RenderFeature[] {
  const polygons = new Map<Part["id"], Part[]>();
  for (const part of features) {
    if (part.kind === "polygon" && part.label) polygons.set(part.id, [...(polygons.get(part.id) ?? []), part]);
  }
  return points.flatMap(({ id, label: text, coordinates: [x = 0, y = 0] }) => {
    if (!text || !containsXY(extent, x, y)) return [];
    const polygon = polygons.get(id);
    const placement = polygon ? placementWithin(polygon, text, resolution) : ABOVE_POINT;
    return placement ? label([x, y], text, placement) : [];
  });
}

/** A road is many short lines. Its name goes on the longest of them in the window. */
function lineLabels(features: Part[], { extent, resolution }: Window): RenderFeature[] {
  const longest = new Map<string, { length: number; coordinates: number[] }>();
  for (const { kind, label: text, coordinates, ends } of features) {
    if (kind !== "line" || !text) continue;
    const clipped = clipFlatLineStrings(coordinates, ends, 2, extent);
    for (const [index, end] of clipped.ends.entries()) {
      const run = clipped.flatCoordinates.slice(clipped.ends[index - 1] ?? 0, end);
      const length = lineStringLength(run, 0, run.length, 2);
      if (length > (longest.get(text)?.length ?? 0)) longest.set(text, { length, coordinates: run });
    }
  }
  return [...longest].flatMap(([text, { length, coordinates }]) => {
    if (text.length > MAX_NUMBER_CHARACTERS) return label(coordinates, text, ALONG_LINE);
    const middle = interpolatePoint(coordinates, 0, coordinates.length, 2, 0.5);
    return length / resolution >= 2 * LINE_PIXELS ? label(middle, text, {}) : [];
  });
}

export async function labelsIn(overlay: Overlay, window: Window): Promise<RenderFeature[]> {
  const [features, points] = await Promise.all([
    partsIn(overlay, "features", window),
    overlay.geometry === "line" ? [] : partsIn(overlay, "labels", window),
    document.fonts.ready,
  ]);
  return [...pointLabels(points, features, window), ...lineLabels(features, window)];
}

export function labelStyle(overlay: Overlay, label: FeatureLike): Style {
  const colour = colourOf(overlay);
  const fill = new Fill({ color: colour });
  const stroke = new Stroke({ color: `${casingOf(colour)}e6`, width: 3.5 });
  const font = `600 11px ${FONT}`;
  return new Style({
    text: new Text({ font, fill, stroke, padding: [1, 2, 1, 2], ...(label.get("options") as Options) }),
  });
}
