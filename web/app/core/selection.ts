// Selections name a theme, or one vintage, year or scene of it, or the change between two dates, as the server's URLs do.

import type { Choice } from "./dom";
import * as format from "./format";
import { KINDS } from "./kinds";
import type { Scene, SceneRecord, Theme, Timeline } from "./replies";
import { alone, boundsOf } from "./scene";
import { inView, layers, scenesAlone, swipe, themes } from "./state";

const MAX_LISTED_DATES = 12;

export const themeName = (selection: string): string => selection.replace(/@.*/, "");
export const sceneId = (selection: string): string | undefined => /@([0-9a-f]{16})$/.exec(selection)?.[1];

export const sceneOf = (selection: string): SceneRecord | undefined =>
  scenesAlone.value.find((scene) => alone(scene) === selection);

/** A and B of the difference `relief@A..B`, which is B less A. */
export function datesCompared(selection: string): [since: string, until: string] | undefined {
  const [, since, until] = /@(.+?)\.\.(.+)$/.exec(selection) ?? [];
  return since !== undefined && until !== undefined ? [since, until] : undefined;
}

/** All that is read to draw a selection: both sides of a difference, or else itself. */
export const inputsOf = (selection: string): string[] =>
  datesCompared(selection)?.map((date) => `${themeName(selection)}@${date}`) ?? [selection];

/** Of a difference, B. */
export const vintageName = (selection: string): string | undefined =>
  sceneOf(selection)?.properties.vintage ?? datesCompared(selection)?.[1] ?? selection.split("@")[1];

export const themeOf = (selection: string): Theme | undefined =>
  themes.value.find((theme) => theme.name === themeName(selection));

export const holdsHeights = (selection: string): boolean => themeOf(selection)?.kind === "relief";

/** Heights or values, as opposed to pictures. */
export function holdsNumbers(selection: string): boolean {
  const kind = themeOf(selection)?.kind;
  return kind === "relief" || kind === "values";
}

/** The vintages that a selection draws: the one that it names, else all in its year or month. */
export function vintagesOf(selection: string): Theme["vintages"] {
  const all = themeOf(selection)?.vintages ?? [];
  const wanted = vintageName(selection);
  if (wanted === undefined) return all;
  const named = all.filter(({ vintage }) => vintage === wanted);
  const scene = sceneOf(selection);
  if (scene) return named.map((vintage) => narrowedTo(scene, vintage));
  return named.length > 0 ? named : all.filter(({ vintage }) => vintage.startsWith(`${wanted}-`));
}

/** As if the vintage held nothing else. */
function narrowedTo(scene: SceneRecord, vintage: Theme["vintages"][number]): Theme["vintages"][number] {
  const zones = vintage.zones.map((zone) => ({ ...zone, native_scales: [scene.properties.scale] }));
  return { ...vintage, bounds: boundsOf(scene), zones };
}

/** Whether a selection draws any of these vintages of a theme. */
export const draws = (selection: string, theme: string, vintages: string[]): boolean =>
  themeName(selection) === theme && vintagesOf(selection).some(({ vintage }) => vintages.includes(vintage));

export function drawsScene(selection: string, scene: Scene): boolean {
  if (sceneId(selection)) return alone(scene) === selection;
  return draws(selection, scene.properties.theme, [scene.properties.vintage]);
}

/** What may follow a theme's `@`, newest first: each vintage, under each year that has several. */
export function datesOf(theme: string): string[] {
  const newestFirst = vintagesOf(theme).toReversed();
  const dates = newestFirst.flatMap(({ vintage }) => {
    const year = vintage.slice(0, 4);
    return hasSeveralVintages(`${theme}@${year}`) ? [year, vintage] : [vintage];
  });
  return [...new Set(dates)];
}

/** A scene is taken to exist until the server says otherwise. */
export function exists(selection: string): boolean {
  if (datesCompared(selection) && !holdsNumbers(selection)) return false;
  const inputs = sceneId(selection) && !datesCompared(selection) ? [themeName(selection)] : inputsOf(selection);
  return inputs.every((input) => vintagesOf(input).length > 0);
}

export const finestScale = (vintages: Theme["vintages"]): number =>
  Math.min(...vintages.flatMap(({ zones }) => zones.flatMap((zone) => zone.native_scales)));

const timelineOf = (selection: string): Timeline | undefined =>
  inView.value?.find(({ name }) => name === themeName(selection));

export const vintagesInView = (selection: string): string[] => timelineOf(selection)?.vintages ?? [];

/** The vintages on screen, with a year in place of flights that cover different ground. */
export const stepsInView = (selection: string): string[] => timelineOf(selection)?.steps ?? [];

/** Whom to credit for what a selection shows on screen; given the vintages that are `visible`, for those alone. */
export function creditsInView(selection: string, visible?: string[]): string[] {
  const scene = sceneOf(selection);
  if (scene) return scene.properties.attribution === null ? [] : [scene.properties.attribution];
  const byVintage = timelineOf(selection)?.attributions ?? {};
  return inputsOf(selection)
    .flatMap(vintagesOf)
    .filter(({ vintage }) => !visible || datesCompared(selection) || visible.includes(vintage))
    .flatMap(({ vintage }) => byVintage[vintage] ?? []);
}

/** Its title, or else its name. The default themes are named for their kind, and read better with a capital. */
export const themeLabel = (name: string): string =>
  themeOf(name)?.title ?? name.replace(/^(photo|topo|relief)$/, format.capitalised);

export function label(selection: string): string {
  const dates = datesCompared(selection)?.map(format.vintage);
  if (dates) return format.facts(themeLabel(themeName(selection)), dates.join(" to "));
  const vintage = vintageName(selection);
  const name = sceneOf(selection)?.properties.name;
  return format.facts(themeLabel(themeName(selection)), vintage && format.vintage(vintage), name);
}

/** As `label`, but naming the vintages, oldest first, that the selection is known to show. */
export function datedLabel(selection: string, vintages: string[]): string {
  if (vintages.length === 0 || datesCompared(selection) || sceneId(selection)) return label(selection);
  const dates = vintages.map(format.vintage);
  const span = `${dates.length} dates, from ${dates.at(0) ?? ""} to ${dates.at(-1) ?? ""}`;
  return format.facts(themeLabel(themeName(selection)), dates.length > MAX_LISTED_DATES ? span : dates.join(", "));
}

/** Every theme and vintage, and whatever else is on show, for a menu. */
export function allChoices(): Choice[] {
  const listed = themes.value.flatMap(({ name }) => [name, ...datesOf(name).map((date) => `${name}@${date}`)]);
  return [...new Set([...listed, ...scenesAlone.value.map(alone), ...shown()])]
    .filter((selection) => shown().includes(selection) || !isOnlyVintage(selection))
    .map((selection) => [selection, format.facts(label(selection), isLatestOfSeveral(selection) && "Latest")]);
}

const hasSeveralVintages = (selection: string): boolean => vintagesOf(selection).length > 1;

const isLatestOfSeveral = (selection: string): boolean =>
  vintageName(selection) === undefined && hasSeveralVintages(selection);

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

/** Shows a selection in its theme's layer, wherever in the stack that is. A theme that has none becomes the bottom layer. */
export function showInStack(selection: string): void {
  const at = layers.value.findIndex((layer) => themeName(layer.selection) === themeName(selection));
  if (at < 0) showAsBase(selection);
  else layers.set(layers.value.map((layer, index) => (index === at ? { ...layer, selection } : layer)));
}

/** Lower for a theme that looks more like the ground. */
export const kindRank = (theme: string): number => KINDS.indexOf(themeOf(theme)?.kind ?? "");
