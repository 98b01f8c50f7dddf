// The part of a layer's row that says how its numbers are shown: hillshade, colour or change, and the ramp and range.

import { checkbox, type Child, type Choice, div, el, fill, radios, select, span } from "../core/dom";
import { datesCompared, holdsHeights, themeLabel, themeName } from "../core/selection";
import { toast } from "../core/toast";
import { typedNumber } from "../core/typed-number";
import { chooseColours, forgetColours, isColoured, isRange, type Range, RAMPS, rangeOf } from "./choices";
import { dateMenus, defaultDifference, laterDate } from "./difference";
import { rampBar } from "./legend-entries";
import { legendOf, scaled, type ShownLegend } from "./legends";

type Look = "hillshade" | "colour" | "change";

function lookOf(selection: string): Look {
  if (datesCompared(selection)) return "change";
  return isColoured(selection) ? "colour" : "hillshade";
}

function lookButtons(selection: string, name: string, replace: (selection: string) => void): Child {
  const isRelief = holdsHeights(selection);
  const difference = datesCompared(selection) ? selection : defaultDifference(selection);
  const oneDate = datesCompared(selection) ? laterDate(selection) : selection;
  const looks: Choice[] = isRelief
    ? [
        ["hillshade", "Hillshade"],
        ["colour", "Colour"],
      ]
    : [["colour", "Values"]];
  if (difference) looks.push(["change", "Change"]);

  const choose = (look: string): void => {
    if (look === "hillshade") forgetColours(oneDate);
    if (look === "colour" && isRelief) chooseColours(oneDate);
    replace(look === "change" && difference ? difference : oneDate);
  };
  return looks.length > 1 && div("row", radios(`Look of ${name}`, looks, lookOf(selection), choose));
}

function rangeControls(selection: string, name: string, legend: ShownLegend): Child[] {
  const fix = (range: Range): void =>
    chooseColours(selection, { range: scaled(range, legend.lengthUnit?.metres ?? 1) });
  const [low, , high] = legend.labels;
  const fields = [`Low end of ${name}`, `High end of ${name}`].map((label, index) => {
    const value = (index === 0 ? low : high).replace(/^\+/, "");
    return el("input", { type: "text", className: "end", name: label, ariaLabel: label, value, defaultValue: value });
  });
  const takeTyped = (): void => {
    const ends = fields.map(({ value }) => typedEnd(value));
    if (isRange(ends)) fix(ends);
    else toast("Give two plain numbers, the lower one first.");
  };
  for (const field of fields) field.onchange = takeTyped;

  const follow = (isOn: boolean): void => (isOn ? chooseColours(selection, { range: "view" }) : fix(legend.range));
  return [
    div("row", span("detail", "Range"), fields[0], rampBar(legend), fields[1], span("unit", legend.unit)),
    checkbox("Fit the range to the view", rangeOf(selection) === "view", follow),
  ];
}

/** NaN for text that is not plainly one number. */
function typedEnd(text: string): number {
  try {
    return typedNumber(text, "");
  } catch {
    return NaN;
  }
}

/** Fills `holder` for a layer of heights or values. `replace` puts another selection in its place. */
export function fillColourControls(holder: HTMLElement, selection: string, replace: (selection: string) => void): void {
  const name = themeLabel(themeName(selection));
  const legend = legendOf(selection);
  const chooseRamp = (ramp: string): void => chooseColours(selection, { ramp });
  const focused = holder.querySelector<HTMLInputElement>(".end:focus");
  fill(
    holder,
    lookButtons(selection, name, replace),
    datesCompared(selection) && div("row", dateMenus(selection, replace, name)),
    legend && div("row", span("detail", "Ramp"), select(`Ramp of ${name}`, RAMPS, legend.ramp, chooseRamp)),
    ...(legend ? rangeControls(selection, name, legend) : []),
  );
  const successor = holder.querySelector<HTMLInputElement>(".end:focus");
  if (focused && successor) resumeTyping(focused, successor);
}

/** One end's new legend comes just as the other end is being typed. */
function resumeTyping(field: HTMLInputElement, successor: HTMLInputElement): void {
  if (field.value !== field.defaultValue) successor.value = field.value;
  successor.setSelectionRange(field.selectionStart, field.selectionEnd);
}
