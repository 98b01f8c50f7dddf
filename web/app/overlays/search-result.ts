// A feature that search has found, and going to it.

import { LandPlot, MapPin, Route } from "lucide";
import type { Place } from "../core/replies";
import { arriveAt } from "../features/arrival";
import type { Result } from "../features/search-results";
import { chosenFeature, keyOf, overlays, showOverlay } from "./state";

const ICONS = { point: MapPin, line: Route, polygon: LandPlot };

/** Undefined for a place that is no overlay's feature. */
export function featureResult({ geometry, properties }: Place): Result | undefined {
  const found = properties.overlay;
  const overlay = overlays.value.find(({ name }) => name === found?.name);
  if (!found || !overlay) return undefined;
  const choose = (): void => {
    showOverlay(overlay.name, true);
    chosenFeature.set(keyOf(overlay, String(found.feature)));
  };
  return {
    name: properties.name,
    detail: overlay.title,
    shape: ICONS[overlay.geometry],
    hasImagery: properties.themes.length > 0,
    go: () => arriveAt({ point: geometry.coordinates, name: properties.name, feature: { bounds: found.bbox, choose } }),
  };
}
