// The menus that choose what an area measures: the surface, and for a volume its base.

import { type Child, type Choice, el, note, select, span } from "../core/dom";
import * as format from "../core/format";
import type { Timeline } from "../core/replies";
import { base as bottomLayer, holdsNumbers, label, vintageName } from "../core/selection";
import { messageOf } from "../core/server";
import { units } from "../core/state";
import { newestVintage, surveysOf } from "../core/surfaces";
import { toast } from "../core/toast";
import { typedNumber } from "../core/typed-number";
import { cutAndFillBox } from "./cut-and-fill";
import {
  type Base,
  chosenBase,
  chosenSurface,
  comparableTo,
  EDGE_BASES,
  type StatisticsQuestion,
  type VolumeQuestion,
} from "./question";

const FOLLOW_THE_MAP = "";

export const BASE_NAMES = {
  edge: "Its edge, triangulated",
  plane: "A plane fitted to its edge",
  lowest: "Its edge's lowest point",
  level: "A level",
};

const field = (name: string, ...control: Child[]): HTMLElement =>
  el("label", { className: "field" }, span("detail", name), ...control);

const surveyChoices = (surveys: string[]): Choice[] => [...new Set(surveys)].map((survey) => [survey, label(survey)]);

function surfaceMenu(surface: string, here: Timeline[]): HTMLElement {
  const choices = surveyChoices([...surveysOf(here.filter(({ name }) => holdsNumbers(name))), surface]);
  if (chosenSurface.value !== null) choices.unshift([FOLLOW_THE_MAP, "Follow the map"]);
  const choose = (value: string): void => chosenSurface.set(value === FOLLOW_THE_MAP ? null : value);
  return field("Surface", select("Surface", choices, surface, choose));
}

function chooseBase(value: string): void {
  const method = EDGE_BASES.find((name) => name === value);
  if (method) chosenBase.set({ method });
  else if (value === "level") chosenBase.set({ method: "level", metres: null });
  else chosenBase.set({ method: "layer", survey: value });
}

function baseMenu(surface: string, base: Base, here: Timeline[]): HTMLElement {
  const others = comparableTo(surface, here).filter((survey) => survey !== surface);
  if (base.method === "layer") others.push(base.survey);
  const choices = [...surveyChoices(others), ...Object.entries(BASE_NAMES)];
  return field("Base", select("Base", choices, base.method === "layer" ? base.survey : base.method, chooseBase));
}

function levelField(metres: number | null): HTMLElement {
  const unit = format.lengthUnit(units.value);
  const value = metres === null ? "" : String(Number((metres / unit.metres).toFixed(4)));
  const input = el("input", { type: "text", name: "Level", value, autocomplete: "off", enterKeyHint: "done" });
  input.onchange = () => {
    try {
      const typed = typedNumber(input.value, unit.symbol);
      chosenBase.set({ method: "level", metres: Number((typed * unit.metres).toFixed(6)) });
    } catch (error) {
      toast(messageOf(error));
      input.value = value;
    }
  };
  return field(`Level (${unit.symbol})`, input);
}

/** Says so if the picture on the map is of another day than what is measured. */
function otherDate(surface: string, here: Timeline[]): string | undefined {
  const pictured = newestVintage(bottomLayer(), here);
  const measured = newestVintage(surface, here) ?? vintageName(surface);
  if (pictured === undefined || measured === undefined || pictured === measured) return undefined;
  return `The map shows ${pictured}, but the surface is ${measured}.`;
}

export function areaControls(asked: VolumeQuestion | StatisticsQuestion, here: Timeline[]): Child[] {
  const base = asked.kind === "volume" ? asked.base : undefined;
  const mismatch = otherDate(asked.surface, here);
  return [
    surfaceMenu(asked.surface, here),
    base && baseMenu(asked.surface, base, here),
    base?.method === "level" && levelField(base.metres),
    asked.kind === "volume" && cutAndFillBox(asked),
    mismatch && note(mismatch),
  ];
}
