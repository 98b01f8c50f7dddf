// Which heights or values belong to what the map shows. An orthophoto and its surface model are different themes, so
// they are paired by place and date.

import type { Timeline } from "./replies";
import { base, finestScale, holdsHeights, shown, themeName, vintageName, vintagesOf } from "./selection";
import { Signal, watch } from "./signal";
import { layers, swipe } from "./state";

/** Changes with what is shown, but not as an opacity or a swipe is dragged, which would ask the server at every step. */
export const selectionsShown = new Signal<string[]>([]);
watch([layers, swipe], () => selectionsShown.set(shown()));

/** Each date of each of these themes, newest first, as selections. */
export function surveysOf(here: Timeline[]): string[] {
  return here.flatMap(({ name, vintages, steps }) => {
    const dates = [...new Set([...vintages, ...steps])].sort((a, b) => timeOf(b) - timeOf(a));
    return dates.map((date) => `${name}@${date}`);
  });
}

/** An undated vintage counts as older than any other. */
export const timeOf = (vintage: string): number => Date.parse(vintage === "undated" ? "0001" : vintage);

/** The newest vintage here that a selection draws. */
export function newestVintage(selection: string, here: Timeline[]): string | undefined {
  const present = here.find(({ name }) => name === themeName(selection))?.vintages ?? [];
  return vintagesOf(selection).findLast(({ vintage }) => present.includes(vintage))?.vintage;
}

function sharedLetters(a: string, b: string): number {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count += 1;
  return count;
}

/** Of these themes, the survey nearest in time to what a selection shows here. Then one of like name, then the finest. */
export function surveyMatching(selection: string, themes: Timeline[], here: Timeline[]): string | undefined {
  const date = newestVintage(selection, here) ?? vintageName(selection);
  const time = date === undefined ? Date.now() : timeOf(date);
  const candidates = themes.flatMap(({ name, vintages }) =>
    vintages.map((vintage) => ({
      survey: `${name}@${vintage}`,
      gap: Math.abs(timeOf(vintage) - time),
      likeness: sharedLetters(name, themeName(selection)),
      scale: finestScale(vintagesOf(`${name}@${vintage}`)),
    })),
  );
  return candidates.sort((a, b) => a.gap - b.gap || b.likeness - a.likeness || a.scale - b.scale)[0]?.survey;
}

/**
 * The top layer that `suits` and has data here, or else the survey that goes with the bottom layer.
 * While the map shows the latest of everything, it names no date either.
 */
export function surfaceOnShow(here: Timeline[], suits: (selection: string) => boolean): string | undefined {
  const suitable = here.filter(({ name }) => suits(name));
  const onMap = layers.value
    .map(({ selection }) => selection)
    .findLast((selection) => suitable.some(({ name }) => name === themeName(selection)));
  if (onMap !== undefined && (onMap === base() || vintageName(onMap) !== undefined)) return onMap;

  const heights = suitable.filter(({ name }) => holdsHeights(name));
  const stacked = suitable.filter(({ name }) => name === onMap);
  const themes = [stacked, heights, suitable].find((some) => some.length > 0) ?? [];
  const survey = surveyMatching(base(), themes, here);
  if (survey === undefined) return undefined;
  const isLatest = vintageName(base()) === undefined && vintageName(survey) === newestVintage(themeName(survey), here);
  return isLatest ? themeName(survey) : survey;
}
