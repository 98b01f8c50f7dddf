// What a search finds: places and scenes, and where each leads.

import { Building2, Crosshair, type IconNode, Image, MapPin, Mountain, Waves } from "lucide";
import { part } from "../core/dom";
import * as format from "../core/format";
import type { Place, Scene } from "../core/replies";
import { dateOf, firstFields, isRough } from "../core/scene";
import { base, finestScale, sceneId, showAsBase, themeLabel, themeName, vintagesOf } from "../core/selection";
import { panel, pin } from "../core/state";
import { goTo, isPhone, scaleOfZoom } from "../map/travel";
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

/** Finds more results for a text, which is never empty. */
export type Finder = (q: string, signal: AbortSignal) => Promise<Result[]>;

function goToPlace({ geometry, properties: { label, zoom, themes, kind } }: Place): void {
  const point = geometry.coordinates;
  const [covering] = themes;
  if (sceneId(base())) showAsBase(themeName(base()));
  if (covering && !themes.includes(themeName(base()))) showAsBase(covering);
  // Come no closer than the imagery there can bear.
  const closest = covering ? finestScale(vintagesOf(base())) - 1 : -Infinity;
  pin.set({ point, name: kind === "coordinates" ? undefined : label });
  panel.set(isPhone() ? null : "here");
  // Once the panel has opened or closed, it is known which part of the map is left to see.
  queueMicrotask(() => {
    goTo({ center: point, scale: Math.max(scaleOfZoom(zoom, point), closest) });
    part("panel").focus({ preventScroll: true });
  });
}

export function placeResult(place: Place): Result {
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
