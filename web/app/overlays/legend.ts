// The legend's entry for the overlays that are on screen.

import { intersects } from "../core/bounds";
import { div, el, fill, span } from "../core/dom";
import { addToLegend } from "../core/legend";
import type { Overlay } from "../core/replies";
import { Signal, watch } from "../core/signal";
import { camera } from "../core/state";
import { viewBounds } from "../map/map";
import { swatch } from "./colours";
import { coarsestScaleOf } from "./crowding";
import { overlays, shownOverlays } from "./state";

export const overlaysInView = new Signal<Overlay[]>([]);

function row(overlay: Overlay): HTMLElement {
  const isTooFar = camera.value.scale > coarsestScaleOf(overlay);
  const name = span("", overlay.title, isTooFar && span("too-far", "Shown closer in"));
  return el("p", {}, swatch(overlay), name);
}

export function explainOverlays(): void {
  const entry = div("overlay-key");
  addToLegend(entry);
  watch([shownOverlays, camera], () =>
    overlaysInView.set(shownOverlays.value.filter(({ bounds }) => intersects(bounds, viewBounds()))),
  );
  watch([overlays, overlaysInView, camera], () => {
    entry.hidden = overlaysInView.value.length === 0;
    fill(entry, ...overlaysInView.value.map(row));
  });
}
