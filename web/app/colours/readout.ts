// The number that each coloured layer has at a point.

import type { LonLat } from "../core/bounds";
import { div, span } from "../core/dom";
import * as format from "../core/format";
import { datesCompared, holdsHeights, inputsOf } from "../core/selection";
import { ask, NO_CONTENT } from "../core/server";
import { legendOf } from "./legends";

/** Heights are stored to the centimetre. */
const HEIGHT_DECIMALS = 2;
const VALUE_FIGURES = 4;

export interface Readout {
  selection: string;
  /** Undefined where the layer has no data. */
  value?: number;
  unit?: string | null;
  /** A difference's A and B. */
  sides: Readout[];
}

export async function askReadout(selection: string, [lon, lat]: LonLat, signal: AbortSignal): Promise<Readout> {
  const inputs = datesCompared(selection) ? inputsOf(selection) : [];
  const [reply, ...sides] = await Promise.all([
    ask("value", { theme: selection, lon, lat, empty: NO_CONTENT }, signal),
    ...inputs.map((input) => askReadout(input, [lon, lat], signal)),
  ]);
  return { selection, value: reply?.value, unit: reply?.unit, sides };
}

function figure({ selection, value, unit }: Readout, units: format.Units): string {
  if (value === undefined) return "no data";
  const signDisplay = datesCompared(selection) ? "exceptZero" : "negative";
  const written = (number: number, precision: Intl.NumberFormatOptions): string =>
    number.toLocaleString("en-US", { ...precision, signDisplay }).replace("-", "−");
  if (!holdsHeights(selection)) {
    return `${written(value, { maximumSignificantDigits: VALUE_FIGURES })} ${unit ?? ""}`.trim();
  }
  const { symbol, metres } = format.lengthUnit(units);
  return `${written(value / metres, { minimumFractionDigits: HEIGHT_DECIMALS, maximumFractionDigits: HEIGHT_DECIMALS })} ${symbol}`;
}

export function readoutElement(readout: Readout, name: string, units: format.Units): HTMLElement {
  const [before, after] = readout.sides.map((side) => figure(side, units));
  return div(
    "reading readout",
    span("detail", legendOf(readout.selection)?.title),
    span("figure", format.capitalised(figure(readout, units))),
    before && after && span("sides", `From ${before} to ${after}`),
    span("detail", name),
  );
}
