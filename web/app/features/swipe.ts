// The divider between two vintages or themes, with a menu for each side.

import { ChevronsLeftRight } from "lucide";
import { clamp } from "../core/bounds";
import { div, el, fill, icon, part, select } from "../core/dom";
import { allChoices, base, showAsBase } from "../core/selection";
import { watch } from "../core/signal";
import { layers, swipe, themes } from "../core/state";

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

export function startSwipe(): void {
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

  watch([swipe, layers, themes], () => {
    holder.hidden = !swipe.value;
    // The style sheet clips each side's canvas here, so that dragging redraws nothing.
    part("stage").style.setProperty("--swipe", `${(swipe.value?.position ?? 0) * 100}%`);
    if (!swipe.value) return;
    const { selection, position } = swipe.value;
    handle.ariaValueNow = String(Math.round(position * 100));
    fill(
      menus,
      select("Left side", allChoices(), selection, (selection) => swipe.set({ selection, position })),
      select("Right side", allChoices(), base(), showAsBase),
    );
  });
}
