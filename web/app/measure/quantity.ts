// How a survey's numbers are shown: heights in the user's unit, and values in their own.

import * as format from "../core/format";
import { holdsHeights, themeLabel, themeName, themeOf } from "../core/selection";
import { units } from "../core/state";

export interface Quantity {
  /** For an axis: `Height (m)`. */
  title: string;
  /** From the server's number to the one that is shown. */
  convert: (value: number) => number;
  /** The server's number, converted, with its unit. */
  text: (value: number) => string;
}

/** Enough to show a thousandth of the theme's usual range. */
function decimalsOf(survey: string): number {
  const [low = 0, high = 0] = themeOf(survey)?.measure?.range ?? [];
  const span = high - low || 1;
  return Math.max(Math.ceil(2.5 - Math.log10(span)), 0);
}

export function quantityOf(survey: string): Quantity {
  if (holdsHeights(survey)) {
    const { symbol, metres } = format.lengthUnit(units.value);
    const convert = (value: number): number => value / metres;
    return { title: `Height (${symbol})`, convert, text: (value) => `${format.fixed(convert(value), 2)} ${symbol}` };
  }
  const name = themeLabel(themeName(survey));
  const unit = themeOf(survey)?.measure?.unit;
  const text = (value: number): string => `${format.fixed(value, decimalsOf(survey))} ${unit ?? ""}`.trim();
  return { title: unit ? `${name} (${unit})` : name, convert: (value) => value, text };
}
