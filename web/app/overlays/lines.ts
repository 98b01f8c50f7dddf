// An overlay's features as cased lines and dots. Polygons are not filled, since that would tint the imagery.

import { buffer, containsXY } from "ol/extent";
import { clipFlatLineStrings } from "ol/geom/flat/clip";
import RenderFeature from "ol/render/Feature";
import { Stroke, Style } from "ol/style";
import { clamp } from "../core/bounds";
import type { Overlay } from "../core/replies";
import { casingOf, colourOf } from "./colours";
import { isCrowded } from "./crowding";
import { partsIn, REACH_PIXELS, type Window } from "./source-tiles";

/** How heavily an overlay is drawn. Widths are in pixels. */
interface Weight {
  line: number;
  dot: number;
  /** On each side. */
  casing: number;
  opacity: number;
}

/** For features that are typically 2, 4, 8, 16 and 32 or more pixels across. */
const WEIGHTS: Weight[] = [
  { line: 0.6, dot: 2, casing: 0, opacity: 0.3 },
  { line: 0.6, dot: 2.5, casing: 0, opacity: 0.45 },
  { line: 0.8, dot: 3, casing: 0.5, opacity: 0.7 },
  { line: 1.2, dot: 5, casing: 0.7, opacity: 0.9 },
  { line: 1.6, dot: 7, casing: 1, opacity: 1 },
];
/** Of the one for the overlay's `detail_zoom`, and of the lightest that a sparse overlay gets. */
const DETAIL_WEIGHT = 2;
const LIGHTEST_SPARSE_WEIGHT = 3;

function weightAt(overlay: Overlay, zoom: number): Weight | undefined {
  const lightest = isCrowded(overlay) ? 0 : LIGHTEST_SPARSE_WEIGHT;
  return WEIGHTS[clamp(Math.round(zoom - overlay.detail_zoom) + DETAIL_WEIGHT, lightest, WEIGHTS.length - 1)];
}

const withOpacity = (colour: string, opacity: number): string =>
  colour +
  Math.round(opacity * 255)
    .toString(16)
    .padStart(2, "0");

/** All the lines as one feature, and all the dots as another. So a side that two parcels share is no darker. */
export async function linesIn(overlay: Overlay, window: Window): Promise<RenderFeature[]> {
  const reach = buffer(window.extent, REACH_PIXELS * window.resolution);
  const lines = { coordinates: [] as number[], ends: [] as number[] };
  const dots = { coordinates: [] as number[], ends: [] as number[] };
  for (const { kind, coordinates, ends } of await partsIn(overlay, "features", window)) {
    if (kind === "point") {
      for (let at = 0; at < coordinates.length; at += 2) {
        const [x = 0, y = 0] = coordinates.slice(at, at + 2);
        // A round cap makes a dot of a very short line, which is far quicker to draw than a symbol.
        if (containsXY(reach, x, y)) dots.ends.push(dots.coordinates.push(x, y, x + window.resolution / 10, y));
      }
    } else {
      const clipped = clipFlatLineStrings(coordinates, ends, 2, reach);
      for (const end of clipped.ends) lines.ends.push(lines.coordinates.length + end);
      for (const number of clipped.flatCoordinates) lines.coordinates.push(number);
    }
  }
  return [lines, dots]
    .filter(({ ends }) => ends.length > 0)
    .map(
      (all) => new RenderFeature("MultiLineString", all.coordinates, all.ends, 2, { isDots: all === dots }, undefined),
    );
}

export function lineStyle(overlay: Overlay, isDots: boolean, zoom: number): Style[] {
  const weight = weightAt(overlay, zoom);
  if (!weight) return [];
  const colour = colourOf(overlay);
  const width = isDots ? weight.dot : weight.line;
  const stroke = (color: string, width: number, zIndex: number): Style =>
    new Style({ zIndex: zIndex + (isDots ? 2 : 0), stroke: new Stroke({ color, width }) });
  const line = stroke(withOpacity(colour, weight.opacity), width, 1);
  if (weight.casing === 0) return [line];
  const casingOpacity = weight.opacity * (isDots ? 0.9 : 0.6);
  return [stroke(withOpacity(casingOf(colour), casingOpacity), width + 2 * weight.casing, 0), line];
}
