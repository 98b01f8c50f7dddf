// The divider between two vintages or themes, with a menu for each side.

import { ChevronDown, ChevronsLeftRight } from "lucide";
import { clamp } from "../core/bounds";
import { div, el, fill, icon, part, select, span } from "../core/dom";
import { allChoices, themeLabel, themeName } from "../core/selection";
import { watch } from "../core/signal";
import { layers, scenesAlone, swipe, themes } from "../core/state";
import { baseOn, showOn, type Side } from "../map/sides";
import { keepSidesApart } from "../time/comparison";

/** The divider stays this fraction of the map from either edge, so that it can be picked up again. */
const EDGE_MARGIN = 0.02;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -0.05,
  ArrowDown: -0.05,
  ArrowRight: 0.05,
  ArrowUp: 0.05,
  Home: -1,
  End: 1,
};

/** A menu shows only the start of a long choice. So it is unseen, over a label that gives the date a line of its own. */
function sideMenu(name: string, side: Side): HTMLElement {
  const selection = baseOn(side);
  const choices = allChoices();
  const theme = themeLabel(themeName(selection));
  const [, text = theme] = choices.find(([value]) => value === selection) ?? [];
  const date = text.slice(theme.length).replace(" · ", "");
  const face = el("div", { className: "text", ariaHidden: "true" }, span("theme", theme), date && span("name", date));
  const menu = select(name, choices, selection, (chosen) => showOn(side, chosen));
  return div("side surface", face, icon(ChevronDown), menu);
}

export function startSwipe(): void {
  keepSidesApart();
  const holder = part("swipe");
  const menus = div("sides");
  const handle = el("div", { className: "handle", role: "slider", tabIndex: 0, ariaLabel: "Swipe divider" });
  handle.append(div("knob", icon(ChevronsLeftRight)));
  holder.append(handle, menus);

  const moveTo = (position: number): void =>
    swipe.set(swipe.value && { ...swipe.value, position: clamp(position, EDGE_MARGIN, 1 - EDGE_MARGIN) });
  handle.onpointerdown = ({ pointerId }) => handle.setPointerCapture(pointerId);
  handle.onpointermove = ({ pointerId, clientX }) => {
    const { left, width } = part("map").getBoundingClientRect();
    if (handle.hasPointerCapture(pointerId)) moveTo((clientX - left) / width);
  };
  handle.onkeydown = ({ key }) => moveTo((swipe.value?.position ?? 0) + (KEY_STEPS[key] ?? 0));

  watch([swipe, layers, themes, scenesAlone], () => {
    holder.hidden = !swipe.value;
    // The style sheet clips each side's canvas here, so that dragging redraws nothing.
    part("frame").style.setProperty("--swipe", `${(swipe.value?.position ?? 0) * 100}%`);
    if (!swipe.value) return;
    handle.ariaValueNow = String(Math.round(swipe.value.position * 100));
    fill(menus, sideMenu("Left side", "left"), sideMenu("Right side", "right"));
  });
}
