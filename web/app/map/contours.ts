// Draws contour lines, with their heights along them.

import LineString from "ol/geom/LineString";
import { Fill, Stroke, Style, Text } from "ol/style";
import * as format from "../core/format";
import type { ContourMap } from "../core/replies";
import { Depth } from "./depth";
import { Drawing, type Shape } from "./drawing";
import { FONT } from "./palette";

const LABEL_SPACING_PIXELS = 420;
/** With fewer index contours than this in view, a reader could not tell which way is up, so every line is labelled. */
const MIN_LABELLED_HEIGHTS = 3;

interface Ink {
  line: string;
  casing: string;
  halo: string;
}

const INKS = {
  photo: { line: "#ffd75e", casing: "#00000040", halo: "#1a1408e6" },
  paper: { line: "#6b3a14", casing: "#ffffff59", halo: "#ffffffe6" },
} satisfies Record<string, Ink>;

/** What the lines are drawn over. */
export type Ground = keyof typeof INKS;

function lineStyle({ line, casing }: Ink, width: number): Style[] {
  return [
    new Style({ stroke: new Stroke({ color: casing, width: width + 1.4 }) }),
    new Style({ zIndex: 1, stroke: new Stroke({ color: line, width }) }),
  ];
}

function labelStyle({ line, halo }: Ink, elevation: number): Style {
  const text = new Text({
    text: format.number(elevation, 3).replace("-", "−"),
    font: `600 11px ${FONT}`,
    placement: "line",
    repeat: LABEL_SPACING_PIXELS,
    maxAngle: Math.PI / 6,
    fill: new Fill({ color: line }),
    stroke: new Stroke({ color: halo, width: 3.5 }),
  });
  return new Style({ zIndex: 2, text });
}

function shapes({ features }: ContourMap, ink: Ink): Shape[] {
  const light = lineStyle(ink, 0.9);
  const heavy = lineStyle(ink, 1.8);
  const indexHeights = new Set(features.flatMap(({ properties }) => (properties.index ? [properties.elevation] : [])));
  const labelsAll = indexHeights.size < MIN_LABELLED_HEIGHTS;
  // Labels are placed in this order, and one that would overlap is left out.
  const indexFirst = features.toSorted((a, b) => Number(b.properties.index) - Number(a.properties.index));
  return indexFirst.map(({ geometry, properties: { elevation, index } }) => {
    const label = index || labelsAll ? [labelStyle(ink, elevation)] : [];
    return { geometry: new LineString(geometry.coordinates), style: [...(index ? heavy : light), ...label] };
  });
}

/** Adds the layer, and returns what draws on it. */
export function contourLayer(): (contours: ContourMap | undefined, ground: Ground) => void {
  const drawing = new Drawing(Depth.contours, true);
  return (contours, ground) => drawing.draw(contours ? shapes(contours, INKS[ground]) : []);
}
