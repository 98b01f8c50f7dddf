// Selections name a theme, or one vintage of it, as the server's URLs do.

import type { Choice } from "./dom";
import * as format from "./format";
import type { Theme } from "./replies";
import { inView, layers, swipe, themes } from "./state";

export const themeName = (selection: string): string => selection.replace(/@.*/, "");
export const vintageName = (selection: string): string | undefined => selection.split("@")[1];

export const themeOf = (selection: string): Theme | undefined =>
  themes.value.find((theme) => theme.name === themeName(selection));

/** The vintages that a selection draws; none if the warehouse does not hold it. */
export function vintagesOf(selection: string): Theme["vintages"] {
  const wanted = vintageName(selection);
  return themeOf(selection)?.vintages.filter(({ vintage }) => wanted === undefined || vintage === wanted) ?? [];
}

export const exists = (selection: string): boolean => vintagesOf(selection).length > 0;

export const finestScale = (vintages: Theme["vintages"]): number =>
  Math.min(...vintages.flatMap(({ zones }) => zones.flatMap((zone) => zone.native_scales)));

export const vintagesInView = (selection: string): string[] =>
  inView.value?.find(({ name }) => name === themeName(selection))?.vintages ?? [];

/** Whom to credit for what a selection shows on screen. */
export function creditsInView(selection: string): string[] {
  const byVintage = inView.value?.find(({ name }) => name === themeName(selection))?.attributions ?? {};
  return vintagesOf(selection).flatMap(({ vintage }) => byVintage[vintage] ?? []);
}

/** The default themes are named for their kind, and read better with a capital. Users' own names stay as typed. */
export const themeLabel = (name: string): string => name.replace(/^(photo|topo|relief)$/, format.capitalised);

export function label(selection: string): string {
  const vintage = vintageName(selection);
  return format.facts(themeLabel(themeName(selection)), vintage && format.vintage(vintage));
}

/** Every theme and vintage, for a menu. */
export const allChoices = (): Choice[] =>
  themes.value
    .flatMap(({ name, vintages }) => [name, ...vintages.map(({ vintage }) => `${name}@${vintage}`).reverse()])
    .filter((selection) => shown().includes(selection) || !isOnlyVintage(selection))
    .map((selection) => [selection, format.facts(label(selection), hasSeveralVintages(selection) && "Latest")]);

const hasSeveralVintages = (selection: string): boolean => vintagesOf(selection).length > 1;

const isOnlyVintage = (selection: string): boolean =>
  vintageName(selection) !== undefined && themeOf(selection)?.vintages.length === 1;

export const base = (): string => layers.value[0]?.selection ?? "";

/** Every selection on screen: the layers, bottom first, then the far side of a swipe. */
export function shown(): string[] {
  const selections = layers.value.map((layer) => layer.selection);
  if (swipe.value) selections.push(swipe.value.selection);
  return selections;
}

/** Makes a selection the bottom layer, keeping what is stacked on it. */
export function showAsBase(selection: string): void {
  const [old, ...stacked] = layers.value;
  const opacity = old && themeName(old.selection) === themeName(selection) ? old.opacity : 1;
  const otherThemes = stacked.filter((layer) => themeName(layer.selection) !== themeName(selection));
  layers.set([{ selection, opacity }, ...otherThemes]);
}
