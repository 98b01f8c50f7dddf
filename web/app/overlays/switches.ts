// The overlays' part of the Layers panel.

import { Scan } from "lucide";
import { checkbox, div, el, fill, iconButton, span } from "../core/dom";
import type { Overlay } from "../core/replies";
import { watch } from "../core/signal";
import { framing, goTo } from "../map/travel";
import { swatch } from "./colours";
import { coarsestScaleOf } from "./crowding";
import { isShown, overlays, showOverlay, shownOverlays } from "./state";

/** Half a metre to a pixel: an overlay of one point is shown with its surroundings. */
const CLOSEST_SCALE = 9;

function row(overlay: Overlay): HTMLElement {
  const { name, title, bounds } = overlay;
  const toggle = checkbox(title, isShown(name), (isOn) => showOverlay(name, isOn));
  toggle.firstElementChild?.after(swatch(overlay));
  const go = (): void => {
    showOverlay(name, true);
    const { center, scale } = framing(bounds, CLOSEST_SCALE);
    goTo({ center, scale: Math.min(scale, Math.ceil(coarsestScaleOf(overlay)) - 1) });
  };
  return div(
    "overlay-switch",
    toggle,
    overlay.private && span("badge", "Private"),
    iconButton(`Go to ${title}`, Scan, go),
  );
}

export function overlaySwitches(): HTMLElement {
  const holder = el("section", { className: "overlay-switches" });
  watch([overlays, shownOverlays], () => {
    holder.hidden = overlays.value.length === 0;
    fill(holder, el("h3", {}, "Overlays"), ...overlays.value.map(row));
  });
  return holder;
}
