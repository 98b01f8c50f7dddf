// Starts all that overlays put on the map.

import { overlayCredits } from "../core/state";
import { watch } from "../core/signal";
import { followFeaturesAtPin } from "./at-pin";
import { drawOverlays } from "./layers";
import { explainOverlays, overlaysInView } from "./legend";
import { drawOutline } from "./outline";

export function startOverlays(): void {
  drawOverlays();
  explainOverlays();
  followFeaturesAtPin();
  drawOutline();
  watch([overlaysInView], () => overlayCredits.set(overlaysInView.value.flatMap(({ credit }) => credit ?? [])));
}
