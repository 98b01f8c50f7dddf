// The steps of the timeline: the dates of the bottom layer's theme that are in view.

import { base, draws, stepsInView, themeName, vintageName, vintagesInView } from "../core/selection";

const MANY_DATES = 12;

/** Each as a selection, oldest first. */
export const stepSelections = (): string[] => stepsInView(base()).map((date) => `${themeName(base())}@${date}`);

/** The step that stands for the date on show: its own, else the newest that shares a vintage on screen with it. */
export function currentStep(): string | undefined {
  const date = vintageName(base());
  const theme = themeName(base());
  const dates = stepsInView(base());
  if (date === undefined || dates.includes(date)) return date;
  const onShow = vintagesInView(base()).filter((vintage) => draws(base(), theme, [vintage]));
  return dates.findLast((step) => draws(`${theme}@${step}`, theme, onShow));
}

/** How long a time-lapse of so many dates stays on each: long enough to read, without making 60 of them tedious. */
export const msPerDate = (count: number): number => (count > MANY_DATES ? 500 : 1000);
