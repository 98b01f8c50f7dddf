// What to ask of the ground under the shape: which surveys, and against what. The user's choices hold until they are
// changed. What has not been chosen follows the map.

import type { LonLat } from "../core/bounds";
import type { Timeline } from "../core/replies";
import { datesCompared, holdsHeights, holdsNumbers, inputsOf, themeName, vintageName } from "../core/selection";
import { Signal } from "../core/signal";
import { swipe } from "../core/state";
import { surfaceOnShow, surveyMatching, surveysOf } from "../core/surfaces";
import type { DrawnShape } from "./shape";

/** More lines than this cannot be told apart on a chart. */
export const MAX_PROFILES = 8;
const DEFAULT_PROFILES = 5;

export const EDGE_BASES = ["edge", "plane", "lowest"] as const;

/** What a volume is measured from. A level's height is null until it has been typed. */
export type Base =
  | { method: (typeof EDGE_BASES)[number] }
  | { method: "level"; metres: number | null }
  | { method: "layer"; survey: string };

export interface VolumeQuestion {
  kind: "volume";
  corners: LonLat[];
  surface: string;
  base: Base;
}

export interface StatisticsQuestion {
  kind: "statistics";
  corners: LonLat[];
  surface: string;
}

export interface ProfileQuestion {
  kind: "profile";
  corners: LonLat[];
  surface: string;
  /** Newest first. */
  surveys: string[];
}

export type Question = VolumeQuestion | StatisticsQuestion | ProfileQuestion;

export const chosenSurface = new Signal<string | null>(null);
export const chosenBase = new Signal<Base | null>(null);
export const chosenProfiles = new Signal<string[] | null>(null);

/** As the server and the link take it. */
export function baseText(base: Base): string {
  if (base.method === "layer") return base.survey;
  return base.method === "level" && base.metres !== null ? String(base.metres) : base.method;
}

/** The surveys that can be set beside this one: any heights beside heights, and values beside their own theme's. */
export function comparableTo(surface: string, here: Timeline[]): string[] {
  const isLike = (name: string): boolean => (holdsHeights(surface) ? holdsHeights(name) : name === themeName(surface));
  return surveysOf(here.filter(({ name }) => isLike(name)));
}

/** What the map shows here, which may be a difference. A figure must say when it was measured, so the latest is dated. */
function numbersOnShow(here: Timeline[]): string | undefined {
  const shown = surfaceOnShow(here, holdsNumbers);
  if (shown === undefined || vintageName(shown) !== undefined) return shown;
  const newest = here.find(({ name }) => name === shown)?.steps.at(-1);
  return newest === undefined ? shown : `${shown}@${newest}`;
}

/** The date that a difference or a swipe compares with, if there is one; else the edge, as for a stockpile. */
function defaultBase(surface: string, shown: string, here: Timeline[]): Base {
  const theme = here.filter(({ name }) => name === themeName(surface));
  const swiped = swipe.value?.selection;
  const survey = datesCompared(shown) ? inputsOf(shown)[0] : swiped && surveyMatching(swiped, theme, here);
  return survey && survey !== surface ? { method: "layer", survey } : { method: "edge" };
}

function defaultProfiles(shown: string, here: Timeline[]): string[] {
  if (datesCompared(shown)) return inputsOf(shown);
  const theme = themeName(shown);
  const steps = here.find(({ name }) => name === theme)?.steps ?? [];
  const newestFirst = steps.map((step) => `${theme}@${step}`).reverse();
  return [...new Set([shown, ...newestFirst])].slice(0, DEFAULT_PROFILES);
}

function lineQuestion(corners: LonLat[], here: Timeline[]): Question | null {
  const shown = numbersOnShow(here);
  const wanted = chosenProfiles.value ?? (shown === undefined ? [] : defaultProfiles(shown, here));
  const [surface] = wanted;
  if (surface === undefined) return null;
  const order = comparableTo(surface, here);
  const surveys = wanted.toSorted((a, b) => order.indexOf(a) - order.indexOf(b));
  return { kind: "profile", corners, surface, surveys };
}

function areaQuestion(corners: LonLat[], here: Timeline[]): Question | null {
  const shown = numbersOnShow(here);
  const wanted = chosenSurface.value ?? shown;
  if (wanted === undefined) return null;
  if (!holdsHeights(wanted)) return { kind: "statistics", corners, surface: wanted };
  const surface = inputsOf(wanted).at(-1) ?? wanted;
  const isOfSameTheme = shown !== undefined && themeName(shown) === themeName(wanted);
  const compared = isOfSameTheme && !datesCompared(wanted) ? shown : wanted;
  return { kind: "volume", corners, surface, base: chosenBase.value ?? defaultBase(surface, compared, here) };
}

/** Null where there are neither heights nor values. */
export function questionFor({ kind, corners }: DrawnShape, here: Timeline[]): Question | null {
  return kind === "line" ? lineQuestion(corners, here) : areaQuestion(corners, here);
}

export function forgetChoices(): void {
  chosenSurface.set(null);
  chosenBase.set(null);
  chosenProfiles.set(null);
}
