// A line's profiles, made ready for the chart in the user's units.

import * as format from "../core/format";
import { label, themeName, vintageName } from "../core/selection";
import { units } from "../core/state";
import type { ProfileAnswer } from "./answer";
import { type Plot, type Series, svg } from "./chart";
import { lengthOf } from "./geodesy";
import { quantityOf } from "./quantity";

type Pen = Omit<Series, "values">;

/** Each reads on light and on dark. Neighbours differ in their dashes too, for grey paper and for colour-blind eyes. */
const PENS: Pen[] = [
  { colour: "#e4572e", dashes: "none" },
  { colour: "#2b83d6", dashes: "none" },
  { colour: "#1a9e6e", dashes: "7 4" },
  { colour: "#a463d1", dashes: "1 4" },
  { colour: "#b8860b", dashes: "9 4 1 4" },
  { colour: "#808891", dashes: "none" },
  { colour: "#d6569b", dashes: "4 5" },
  { colour: "#1aa3b8", dashes: "13 5" },
];

export const penOf = (index: number): Pen => PENS[index] ?? { colour: "none", dashes: "none" };

export function swatch({ colour, dashes }: Pen): SVGElement {
  const line = svg("path", { class: "trace", d: "M1 4H21", stroke: colour, "stroke-dasharray": dashes });
  return svg("svg", { class: "swatch", width: 22, height: 8, "aria-hidden": "true" }, line);
}

/** The date alone, where all are of one theme. */
export function surveyLabel(survey: string, among: string[]): string {
  const vintage = vintageName(survey);
  const isOneTheme = among.every((other) => themeName(other) === themeName(survey));
  return isOneTheme && vintage !== undefined ? format.vintage(vintage) : label(survey);
}

/** The one line that the map asks about. */
export const lineOf = ({ reply }: ProfileAnswer): ProfileAnswer["reply"]["lines"][number] | undefined => reply.lines[0];

export function plotOf(profiles: ProfileAnswer): Plot {
  const { distances_m = [], layers = [] } = lineOf(profiles) ?? {};
  const { symbol, metres } = format.lengthUnit(units.value);
  const { title, convert } = quantityOf(profiles.surface);
  const { corners } = profiles;
  return {
    distances: distances_m.map((distance) => distance / metres),
    series: layers.map(({ values }, index) => ({
      ...penOf(index),
      values: values.map((value) => (value === null ? null : convert(value))),
    })),
    bends: corners.slice(1, -1).map((_, index) => lengthOf(corners.slice(0, index + 2)) / metres),
    distanceTitle: `Distance (${symbol})`,
    valueTitle: title,
  };
}
