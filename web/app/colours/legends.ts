// The legend of each coloured layer on screen. Tiles are asked for in its ramp and range, so the two always agree.

import * as format from "../core/format";
import type { Legend } from "../core/replies";
import { holdsHeights, shown, vintagesOf } from "../core/selection";
import { ask, type Query } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { camera, layers, revision, scenesAlone, swipe, timelineMotion, units } from "../core/state";
import { complain } from "../core/toast";
import { viewBounds } from "../map/map";
import { colourChoices, isColoured, type Range, rampOf, rangeOf, subjectOf } from "./choices";

/** Enough to undo the rounding of a trip from feet to metres and back. */
const RANGE_FIGURES = 9;

export interface ShownLegend extends Legend {
  subject: string;
  /** Those on screen that it explains. */
  selections: string[];
  /** Its unit, where the numbers are heights. */
  lengthUnit?: format.LengthUnit;
}

/** The top layer's first. */
export const legends = new Signal<ShownLegend[]>([]);

export const legendHeading = ({ title, unit }: Legend): string => (unit === null ? title : `${title} (${unit})`);

export const legendOf = (selection: string): ShownLegend | undefined =>
  isColoured(selection) ? legends.value.find(({ subject }) => subject === subjectOf(selection)) : undefined;

/** The query for a selection's pictures. Undefined while it waits for its legend. */
export function styleOf(selection: string): Query | undefined {
  if (!isColoured(selection)) return {};
  const legend = legendOf(selection);
  return legend && { style: "colour", ramp: legend.ramp, range: legend.range, unit: legend.lengthUnit?.symbol };
}

export const scaled = ([low, high]: Range, factor: number): Range => [tidy(low * factor), tidy(high * factor)];

const tidy = (end: number): number => Number(end.toPrecision(RANGE_FIGURES));

/** One legend for all the selections of a subject. */
async function askLegend(selections: string[], signal: AbortSignal): Promise<ShownLegend> {
  const [first = ""] = selections;
  const lengthUnit = holdsHeights(first) ? format.lengthUnit(units.value) : undefined;
  const askFor = (theme: string, query: Query): Promise<Legend> =>
    ask("legend", { theme, ramp: rampOf(theme), unit: lengthUnit?.symbol, ...query }, signal);
  const complete = (legend: Legend): ShownLegend => ({ ...legend, subject: subjectOf(first), selections, lengthUnit });

  const range = rangeOf(first);
  if (range !== "view") {
    return complete(await askFor(first, { range: range && scaled(range, 1 / (lengthUnit?.metres ?? 1)) }));
  }
  // Through a time-lapse a colour keeps its meaning, and each date's tiles are fetched ahead in it.
  const held = timelineMotion.value === "still" ? undefined : legendOf(first);
  if (held && held.lengthUnit?.symbol === lengthUnit?.symbol) return complete(held);

  const fitted = await Promise.all(selections.map((selection) => askFor(selection, { bbox: viewBounds() })));
  const [only] = fitted;
  if (only && fitted.length === 1) return complete(only);
  const ends = fitted.flatMap((legend) => legend.range);
  return complete(await askFor(first, { range: [Math.min(...ends), Math.max(...ends)] }));
}

export function followLegends(): void {
  const run = latestOnly(complain);
  // A layer's opacity changes no legend.
  const coloured = new Signal<string[]>([]);
  watch([layers, swipe, colourChoices, revision, scenesAlone], () => {
    const drawn = shown().filter((selection) => isColoured(selection) && vintagesOf(selection).length > 0);
    coloured.set([...new Set(drawn)].reverse());
  });
  watch([coloured, colourChoices, camera, units, revision, timelineMotion], () =>
    run(async (signal) => {
      const subjects = [...new Set(coloured.value.map(subjectOf))];
      const groups = subjects.map((subject) => coloured.value.filter((selection) => subjectOf(selection) === subject));
      legends.set(await Promise.all(groups.map((selections) => askLegend(selections, signal))));
    }),
  );
}
