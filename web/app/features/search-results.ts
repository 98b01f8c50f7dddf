// What a search finds: places and scenes, and where each leads.

import { Building2, Crosshair, type IconNode, Image, MapPin, Mountain, Waves } from "lucide";
import * as format from "../core/format";
import type { Place, Scene } from "../core/replies";
import { dateOf, firstFields, isRough } from "../core/scene";
import { themeLabel } from "../core/selection";
import { panel } from "../core/state";
import { scaleOfZoom } from "../map/travel";
import { featureResult } from "../overlays/search-result";
import { arriveAt } from "./arrival";
import { goToScene } from "./scenes-alone";

const FIELDS_SHOWN = 2;
const ICONS: [RegExp, IconNode][] = [
  [/coordinates/, Crosshair],
  [/town|city|capital/, Building2],
  [/summit|mount|ridge|range|hill|peak/, Mountain],
  [/lake|stream|river|reservoir|bay|sea|spring|canal|falls/, Waves],
];

export interface Result {
  name: string;
  detail: string;
  shape: IconNode;
  hasImagery: boolean;
  go: () => void;
}

function goToPlace({ geometry, properties: { label, zoom, kind } }: Place): void {
  const point = geometry.coordinates;
  arriveAt({ point, name: kind === "coordinates" ? undefined : label, scale: scaleOfZoom(zoom, point) });
}

export function placeResult(place: Place): Result {
  const feature = featureResult(place);
  if (feature) return feature;
  const { name, label, kind, themes } = place.properties;
  const where = label.startsWith(name) ? label.slice(name.length).replace(/^, /, "") : label;
  return {
    name,
    detail: format.facts(kind !== "town" && format.capitalised(kind), where),
    shape: ICONS.find(([kinds]) => kinds.test(kind))?.[1] ?? MapPin,
    hasImagery: themes.length > 0,
    go: () => goToPlace(place),
  };
}

export function sceneResult(scene: Scene): Result {
  const { name, theme } = scene.properties;
  const go = (): void => {
    panel.set(null);
    // Once the panel has closed, it is known how much of the map there is to see.
    queueMicrotask(() => goToScene(scene));
  };
  const fields = firstFields(scene, FIELDS_SHOWN);
  const detail = format.facts(themeLabel(theme), dateOf(scene), isRough(scene) && "Rough", fields);
  return { name, detail, shape: Image, hasImagery: false, go };
}
