// How the user wants heights, differences and values coloured, and how the link keeps that:
// colours=relief,ndvi:viridis:view,relief.change::-2:2

import type { Choice } from "../core/dom";
import type { LinkField } from "../core/link-field";
import { datesCompared, holdsHeights, themeName, themeOf } from "../core/selection";
import { Signal } from "../core/signal";

export type Range = [low: number, high: number];

/** Whatever is left out is the default. For a theme of heights, having a choice at all turns colour relief on. */
export interface ColourChoice {
  /** A theme's name, or `THEME.change` for its differences. All that share one share a legend, as across a swipe. */
  subject: string;
  ramp?: string;
  /** As stored, so heights are in metres. `view` follows what is on screen. */
  range?: Range | "view";
}

export const RAMPS: Choice[] = [
  ["spectral_r", "Spectral"],
  ["turbo", "Turbo"],
  ["viridis", "Viridis"],
  ["inferno", "Inferno"],
  ["greys_r", "Black to white"],
  ["rdylgn", "Red to green"],
  ["rdbu", "Red to blue"],
  ["rdbu_r", "Blue to red"],
  ["brbg", "Brown to green"],
];

/** The server takes no end beyond what a 32-bit float holds, in metres or in feet. */
const MAX_END = 1e37;

export const colourChoices = new Signal<ColourChoice[]>([]);

export const subjectOf = (selection: string): string =>
  themeName(selection) + (datesCompared(selection) ? ".change" : "");

const choiceFor = (selection: string): ColourChoice | undefined =>
  colourChoices.value.find(({ subject }) => subject === subjectOf(selection));

/** Whether it is drawn from its numbers, through a ramp. */
export function isColoured(selection: string): boolean {
  const kind = themeOf(selection)?.kind;
  if (kind !== "relief") return kind === "values";
  return datesCompared(selection) !== undefined || choiceFor(selection) !== undefined;
}

export const rampOf = (selection: string): string | undefined => choiceFor(selection)?.ramp;

/** Undefined for the theme's own. Values keep that, so that a colour means the same on every date. */
export function rangeOf(selection: string): Range | "view" | undefined {
  const followsView = holdsHeights(selection) || datesCompared(selection) !== undefined;
  return choiceFor(selection)?.range ?? (followsView ? "view" : undefined);
}

export function chooseColours(selection: string, update: Partial<ColourChoice> = {}): void {
  const chosen = { ...choiceFor(selection), ...update, subject: subjectOf(selection) };
  colourChoices.set([...othersThan(selection), chosen]);
}

/** Heights go back to a hillshade. */
export const forgetColours = (selection: string): void => colourChoices.set(othersThan(selection));

const othersThan = (selection: string): ColourChoice[] =>
  colourChoices.value.filter(({ subject }) => subject !== subjectOf(selection));

export const isRange = (ends: number[]): ends is Range =>
  ends.length === 2 && ends.every((end) => Math.abs(end) < MAX_END) && Number(ends[0]) < Number(ends[1]);

const written = ({ subject, ramp, range }: ColourChoice): string =>
  [subject, ramp, range].flat().join(":").replace(/:+$/, "");

function parsed(text: string): ColourChoice {
  const [subject = "", rampName, ...rest] = text.split(":");
  const ramp = RAMPS.find(([name]) => name === rampName)?.[0];
  const ends = rest.map(Number);
  if (rest[0] === "view") return { subject, ramp, range: "view" };
  return { subject, ramp, range: isRange(ends) ? ends : undefined };
}

export const coloursField: LinkField = {
  name: "colours",
  signals: [colourChoices],
  write: () => colourChoices.value.map(written).join(",") || undefined,
  read: (text) => colourChoices.set(text ? text.split(",").map(parsed) : []),
};
