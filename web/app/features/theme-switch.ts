// The switch over the map, which changes the bottom layer's theme.

import { type Choice, fill, part, radios, select } from "../core/dom";
import { base, showAsBase, themeLabel, themeName } from "../core/selection";
import { watch } from "../core/signal";
import { inView, layers, themes } from "../core/state";

/** More themes than this go in a menu. */
const MAX_BUTTONS = 4;
/** The old bottom layer is at most this opaque once it is stacked, so that the new one shows through it. */
const MAX_SWAPPED_OPACITY = 0.5;

/** A theme that is stacked already changes places with the bottom one, so that no layer is lost. */
function switchTo(theme: string): void {
  const at = layers.value.findIndex(({ selection }) => themeName(selection) === theme);
  const stacked = layers.value[at];
  if (!stacked) return showAsBase(theme);
  const raised = { selection: base(), opacity: Math.min(stacked.opacity, MAX_SWAPPED_OPACITY) };
  layers.set(layers.value.with(at, raised).with(0, { selection: stacked.selection, opacity: 1 }));
}

export function startThemeSwitch(): void {
  const holder = part("themes");
  watch([layers, inView, themes], () => {
    const current = themeName(base());
    const choices = themes.value
      .filter(({ name }) => name === current || inView.value?.some((theme) => theme.name === name))
      .map(({ name }): Choice => [name, themeLabel(name)]);
    holder.hidden = choices.length < 2;
    const control = choices.length > MAX_BUTTONS ? select : radios;
    fill(holder, control("Theme", choices, current, switchTo));
  });
}
