// Contours of the heights that go with what the map shows: their controls and their legend.

import { checkbox, type Choice, div, fill, select, span } from "../core/dom";
import * as format from "../core/format";
import { addToLegend } from "../core/legend";
import { base, holdsHeights, inputsOf, label, themeOf } from "../core/selection";
import { ask, NO_CONTENT, reasonOf } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { camera, inView, revision, units } from "../core/state";
import { selectionsShown, surfaceOnShow } from "../core/surfaces";
import { contourLayer } from "../map/contours";
import { size, viewBounds } from "../map/map";
import { AUTOMATIC, FIXED_INTERVAL, interval } from "./contours-field";

/** Contours are fetched for this many times the view's width and height, so that a short pan uncovers no edge. */
const REACH = 1.3;
const INTERVALS = { m: [0.1, 0.25, 0.5, 1, 2, 5, 10, 20, 50, 100], ft: [0.5, 1, 2, 5, 10, 20, 40, 100, 200] };
/** One contour in this many is an index contour. */
const INDEX_EVERY = 5;

export function contoursControl(): HTMLElement {
  const holder = div("actions spread");
  watch([interval, units], () => {
    const { symbol } = format.lengthUnit(units.value);
    const offered = new Set([AUTOMATIC, ...INTERVALS[symbol].map((step) => `${step}${symbol}`), interval.value]);
    const choices = [...offered]
      .filter((value) => value !== null)
      .map((value): Choice => [
        value,
        value === AUTOMATIC ? "To suit the scale" : value.replace(FIXED_INTERVAL, "Every $1 $2"),
      ]);
    fill(
      holder,
      checkbox("Contours", interval.value !== null, (isOn) => interval.set(isOn ? AUTOMATIC : null)),
      interval.value !== null && select("Contour interval", choices, interval.value, (value) => interval.set(value)),
    );
  });
  return holder;
}

export function startContours(): void {
  const draw = contourLayer();
  const entry = div("text");
  addToLegend(entry);

  function explain(title: string, ...details: string[]): void {
    fill(entry, span("name", title), ...details.map((detail) => span("", detail)));
  }

  function drawNone(reason: string): void {
    draw(undefined, "paper");
    explain("No contours", reason);
  }

  async function refresh(signal: AbortSignal): Promise<void> {
    entry.hidden = interval.value === null || inView.value === null;
    if (interval.value === null || inView.value === null) return draw(undefined, "paper");
    const shown = surfaceOnShow(inView.value, holdsHeights);
    // Over a difference they show the ground as it was left.
    const theme = shown && inputsOf(shown).at(-1);
    if (theme === undefined) return drawNone("No heights are loaded here.");

    const [, step, unit = format.lengthUnit(units.value).symbol] = FIXED_INTERVAL.exec(interval.value) ?? [];
    const width = Math.ceil(Math.max(size()[0], 1) * REACH);
    const query = { theme, bbox: viewBounds(REACH), width, unit, interval: step, empty: NO_CONTENT };
    const contours = await ask("contours", query, signal);
    if (!contours) return drawNone(`${label(theme)} has no heights here.`);
    if (contours.features.length === 0) return drawNone("The ground is too level, or too far away, to have any.");

    draw(contours, themeOf(base())?.kind === "photo" ? "photo" : "paper");
    const every = (times: number): string => `${format.number(contours.interval * times, 3)} ${unit}`;
    explain(`Contours every ${every(1)}`, `Heavier every ${every(INDEX_EVERY)}`, label(theme));
  }

  const run = latestOnly((error) => drawNone(reasonOf(error)));
  watch([interval, camera, inView, selectionsShown, units, revision], () => run(refresh));
}
