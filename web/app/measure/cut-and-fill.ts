// Shows where a volume's cut and fill are, by putting the difference of its two dates among the layers.

import { checkbox, type Child } from "../core/dom";
import { themeName } from "../core/selection";
import { watch } from "../core/signal";
import { layers } from "../core/state";
import { question } from "./answer";
import { chosenBase, type VolumeQuestion } from "./question";

/** The photograph still shows through. */
const STACKED_OPACITY = 0.7;

/** A difference is between two dates of one theme. */
function differenceOf({ surface, base }: VolumeQuestion): string | undefined {
  if (base.method !== "layer" || base.survey === surface) return undefined;
  const [theme, until] = surface.split("@");
  const [baseTheme, since] = base.survey.split("@");
  return theme === baseTheme && since && until ? `${base.survey}..${until}` : undefined;
}

const isShown = (selection: string | undefined): boolean => layers.value.some((layer) => layer.selection === selection);

/** A theme is among the layers once, so this takes the place of any other date of it. */
function show(selection: string): void {
  const index = layers.value.findIndex((layer) => themeName(layer.selection) === themeName(selection));
  const old = layers.value[index];
  if (old) layers.set(layers.value.with(index, { ...old, selection }));
  else layers.set([...layers.value, { selection, opacity: STACKED_OPACITY }]);
}

function hide(difference: string, surface: string): void {
  if (layers.value[0]?.selection === difference) show(surface);
  else layers.set(layers.value.filter(({ selection }) => selection !== difference));
}

export function cutAndFillBox(asked: VolumeQuestion): Child {
  const difference = differenceOf(asked);
  if (difference === undefined) return null;
  return checkbox("Show cut and fill on the map", isShown(difference), (isOn) => {
    // The base may have come from the difference, and must outlast it.
    chosenBase.set(asked.base);
    if (isOn) show(difference);
    else hide(difference, asked.surface);
  });
}

/** When the volume's dates change, so do the map's, or the sheet would print one change beside another's figures. */
export function keepCutAndFillInStep(): void {
  let previous: string | undefined;
  watch([question], () => {
    const asked = question.value?.kind === "volume" ? question.value : undefined;
    const wanted = asked && differenceOf(asked);
    if (asked && previous !== undefined && previous !== wanted && isShown(previous)) {
      if (wanted === undefined) hide(previous, asked.surface);
      else show(wanted);
    }
    previous = wanted;
  });
}
