// The switch over the map, which changes the bottom layer's theme.

import { type Choice, fill, part, radios, select } from "../core/dom";
import { base, showAsBase, themeLabel, themeName } from "../core/selection";
import { watch } from "../core/signal";
import { inView, layers, themes } from "../core/state";

/** More themes than this go in a menu. */
const MAX_BUTTONS = 4;

export function startThemeSwitch(): void {
  const holder = part("themes");
  watch([layers, inView, themes], () => {
    const current = themeName(base());
    const choices = themes.value
      .filter(({ name }) => name === current || inView.value?.some((theme) => theme.name === name))
      .map(({ name }): Choice => [name, themeLabel(name)]);
    holder.hidden = choices.length < 2;
    const control = choices.length > MAX_BUTTONS ? select : radios;
    fill(holder, control("Theme", choices, current, showAsBase));
  });
}
