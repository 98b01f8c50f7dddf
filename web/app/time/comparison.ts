// What Compare sets beside the bottom layer. Its two sides never show the same picture.

import {
  base,
  datesCompared,
  sceneId,
  showAsBase,
  stepsInView,
  themeName,
  vintageName,
  vintagesOf,
} from "../core/selection";
import { watch } from "../core/signal";
import { inView, layers, swipe } from "../core/state";
import { newestVintage } from "../core/surfaces";
import { currentStep } from "./steps";

const topVintage = (selection: string): string | undefined =>
  newestVintage(selection, inView.value ?? []) ?? vintagesOf(selection).at(-1)?.vintage;

/** Latest is the same as the newest date in view, and a year the same as its last flight. */
function isSamePicture(a: string, b: string): boolean {
  if (a === b) return true;
  const namesDates = (selection: string): boolean => !sceneId(selection) && !datesCompared(selection);
  return namesDates(a) && namesDates(b) && themeName(a) === themeName(b) && topVintage(a) === topVintage(b);
}

/** The step before the one on show, else the next, else another theme. */
export function defaultComparison(): string | undefined {
  const theme = themeName(base());
  const dates = stepsInView(base());
  const at = vintageName(base()) ? dates.indexOf(currentStep() ?? "") : dates.length - 1;
  const neighbours = [dates[at - 1], dates[at + 1]].flatMap((date) => (date === undefined ? [] : `${theme}@${date}`));
  const otherThemes = (inView.value ?? []).map(({ name }) => name).filter((name) => name !== theme);
  return [...neighbours, ...otherThemes].find((selection) => !isSamePicture(selection, base()));
}

interface Sides {
  left: string;
  right: string;
}

/** A side that is given the other's picture changes places with it. */
function separate(now: Sides, before: Sides | undefined, position: number): void {
  if (before?.left === now.left && !isSamePicture(before.right, now.right)) {
    swipe.set({ selection: before.right, position });
  } else if (before?.right === now.right && !isSamePicture(before.left, now.left)) {
    showAsBase(before.left);
  } else {
    const selection = defaultComparison();
    swipe.set(selection === undefined ? null : { selection, position });
  }
}

export function keepSidesApart(): void {
  let before: Sides | undefined;
  watch([layers, swipe, inView], () => {
    if (!swipe.value || !inView.value) {
      if (!swipe.value) before = undefined;
      return;
    }
    const now = { left: swipe.value.selection, right: base() };
    // A pan to where the two happen to look alike is no choice, and changes neither.
    const isChosen = now.left !== before?.left || now.right !== before.right;
    if (isChosen && isSamePicture(now.left, now.right)) separate(now, before, swipe.value.position);
    else before = now;
  });
}
