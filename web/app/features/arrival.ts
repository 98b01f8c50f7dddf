// Arriving at a point that was searched for: the pin, and a theme, vintage and scale that show it.

import type { Bounds, LonLat } from "../core/bounds";
import { part } from "../core/dom";
import type { Scene } from "../core/replies";
import { askScenesAt } from "../core/scene";
import {
  base,
  drawsScene,
  inputsOf,
  kindRank,
  label,
  sceneId,
  showAsBase,
  themeName,
  vintageName,
} from "../core/selection";
import { latestOnly } from "../core/signal";
import { type Camera, layers, panel, pin, swipe } from "../core/state";
import { timeOf } from "../core/surfaces";
import { complain, toast } from "../core/toast";
import { framing, goTo, isPhone } from "../map/travel";

export interface Destination {
  point: LonLat;
  name?: string;
  /** The scale that suits it. The map stays farther out where the imagery would be a blur. */
  scale?: number;
  /** A feature of an overlay is framed whatever the imagery, and chosen as the pin is set. */
  feature?: { bounds: Bounds; choose: () => void };
}

/** A house is shown with its neighbours. */
const CLOSEST_FEATURE_SCALE = 8;
/** Leaves some ground round a feature. */
const FEATURE_MARGIN_SCALES = 0.5;

function framingFeature(bounds: Bounds): Camera {
  const { center, scale } = framing(bounds, CLOSEST_FEATURE_SCALE - FEATURE_MARGIN_SCALES);
  return { center, scale: scale + FEATURE_MARGIN_SCALES };
}

/** Within each theme, the one on top first. None if the server does not say, since the map should go there anyway. */
async function scenesAt(point: LonLat, signal: AbortSignal): Promise<Scene[]> {
  try {
    return await askScenesAt(point, signal);
  } catch (error) {
    signal.throwIfAborted();
    complain(error);
    return [];
  }
}

/** The scene that a selection has on top at the point. A difference needs both its dates there. */
function topScene(selection: string, scenes: Scene[]): Scene | undefined {
  const tops = inputsOf(selection).map((input) => scenes.find((scene) => drawsScene(input, scene)));
  return tops.includes(undefined) ? undefined : tops.at(-1);
}

/** The most photographic at the point, unless a stacked layer shows it already. */
function otherTheme(scenes: Scene[]): string | undefined {
  if (layers.value.some(({ selection }) => topScene(selection, scenes))) return undefined;
  return scenes.map(({ properties }) => properties.theme).sort((a, b) => kindRank(a) - kindRank(b))[0];
}

/** In place of a bottom layer that has nothing at the point: its theme's nearest vintage, or else another theme. */
function substitute(scenes: Scene[]): string | undefined {
  const theme = themeName(base());
  const ofTheme = scenes.map(({ properties }) => properties).filter((scene) => scene.theme === theme);
  const wanted = vintageName(base());
  if (ofTheme.length === 0) return otherTheme(scenes) ?? (sceneId(base()) ? theme : undefined);
  if (wanted === undefined || sceneId(base())) return theme;
  const gap = (vintage: string): number => Math.abs(timeOf(vintage) - timeOf(wanted));
  const [nearest] = ofTheme.map(({ vintage }) => vintage).sort((a, b) => gap(a) - gap(b));
  return nearest && `${theme}@${nearest}`;
}

/** Changes only what would be blank at the point. */
function showImagery(scenes: Scene[]): void {
  if (swipe.value && scenes.length > 0 && !topScene(swipe.value.selection, scenes)) swipe.set(null);
  if (topScene(base(), scenes)) return;
  const selection = substitute(scenes);
  if (selection === undefined) return;
  if (scenes.length > 0) toast(`${label(base())} has nothing here, so this is ${label(selection)}.`);
  showAsBase(selection);
  if (swipe.value?.selection === selection) swipe.set(null);
}

const run = latestOnly(complain);

export function arriveAt({ point, name, scale = 0, feature }: Destination): void {
  run(async (signal) => {
    const scenes = await scenesAt(point, signal);
    showImagery(scenes);
    const sharpScales = layers.value.flatMap(({ selection }) => topScene(selection, scenes)?.properties.scale ?? []);
    const closest = sharpScales.length > 0 ? Math.min(...sharpScales) : -Infinity;
    pin.set({ point, name });
    feature?.choose();
    panel.set(isPhone() ? null : "here");
    // Once the panel has opened or closed, it is known which part of the map is left to see.
    queueMicrotask(() => {
      goTo(feature ? framingFeature(feature.bounds) : { center: point, scale: Math.max(scale, closest) });
      // Unless the next search has begun meanwhile.
      if (!part("search").contains(document.activeElement)) part("panel").focus({ preventScroll: true });
    });
  });
}
