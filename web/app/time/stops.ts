// The timeline's dates: stops on a line while there are few, and a slider with a menu once there are many.

import { CalendarDays, ChevronLeft, ChevronRight, type IconNode } from "lucide";
import { type Child, type Choice, div, el, fill, icon, iconButton, radios, select, span } from "../core/dom";
import * as format from "../core/format";
import { base, showAsBase, stepsInView, themeName, vintageName, vintagesInView } from "../core/selection";
import { timelineMotion } from "../core/state";
import { isPhone } from "../map/travel";
import { currentStep } from "./steps";

/** With Latest, this many characters of dates fit on the line. */
const MAX_CHARACTERS = { phone: 24, desktop: 50 };

interface Stops {
  /** Oldest first, and then Latest. */
  choices: Choice[];
  /** The place of the one on show; -1 if that has no imagery in view. */
  at: number;
}

function stopsInView(): Stops {
  const theme = themeName(base());
  const current = vintageName(base()) === undefined ? theme : `${theme}@${currentStep() ?? ""}`;
  const choices = stepsInView(base()).map((date): Choice => [`${theme}@${date}`, format.vintage(date)]);
  choices.push([theme, "Latest"]);
  return { choices, at: choices.findIndex(([selection]) => selection === current) };
}

export const needsSlider = (): boolean =>
  stepsInView(base()).join("").length > MAX_CHARACTERS[isPhone() ? "phone" : "desktop"];

/** It is not `disabled` at either end, which would throw the keyboard's focus off the timeline. */
function stepButton(label: string, shape: IconNode, to: Choice | undefined): HTMLElement {
  const control = iconButton(label, shape, () => to && showAsBase(to[0]));
  control.ariaDisabled = String(!to);
  return control;
}

function onlyDate(): Child[] {
  const vintages = vintagesInView(base());
  const [only = ""] = vintages.length === 1 ? vintages : stepsInView(base());
  return only === "undated" ? [] : [span("only", icon(CalendarDays), only)];
}

export function stopControls(): Child[] {
  const dateCount = stepsInView(base()).length;
  const { choices, at } = stopsInView();
  if (dateCount === 0) return [];
  if (dateCount === 1 && at >= 0) return onlyDate();

  const [current = ""] = choices[at] ?? [];
  // "Latest" looks just like the newest vintage wherever that has imagery, so one step back passes over it.
  const older = at === dateCount ? Math.max(at - 2, 0) : at - 1;
  return [
    at < 0 && span("hint", `No ${format.vintage(vintageName(base()) ?? "")} imagery here`),
    stepButton("Older", ChevronLeft, choices[older]),
    needsSlider()
      ? select("Vintage", choices.toReversed(), current, showAsBase)
      : radios("Vintage", choices, current, showAsBase),
    stepButton("Newer", ChevronRight, choices[at + 1]),
  ];
}

export interface DateSlider {
  element: HTMLElement;
  /** Brings it up to date in place, since a new one would be taken from under the pointer. */
  update: () => void;
}

export function dateSlider(): DateSlider {
  const input = el("input", { type: "range", name: "Date", ariaLabel: "Date", min: "0" });
  const oldest = span("detail");
  const newest = span("detail");
  input.oninput = () => {
    const [selection] = stopsInView().choices[input.valueAsNumber] ?? [];
    if (selection !== undefined) showAsBase(selection);
  };
  input.onpointerdown = () => timelineMotion.set("dragged");
  for (const event of ["pointerup", "touchend", "touchcancel"]) {
    addEventListener(event, () => {
      if (timelineMotion.value === "dragged") timelineMotion.set("still");
    });
  }

  function update(): void {
    const { choices, at } = stopsInView();
    const years = stepsInView(base()).map((date) => format.years([date]) || "Undated");
    input.max = String(choices.length - 1);
    input.valueAsNumber = Math.max(at, 0);
    input.ariaValueText = choices[at]?.[1] ?? "";
    fill(oldest, years[0]);
    fill(newest, years.at(-1));
  }
  return { element: div("slider", oldest, input, newest), update };
}
