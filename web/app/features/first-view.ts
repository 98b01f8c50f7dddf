// The view that the operator has chosen for the map to open on.

import { exists, themeOf } from "../core/selection";
import { hasToken } from "../core/server";
import { site } from "../core/site";
import { areas, type Camera, type Layer } from "../core/state";

export interface FirstView {
  layers: Layer[];
  camera?: Camera;
}

const isPrivate = (selection: string): boolean => themeOf(selection)?.private === true;

/** Undefined if there is none, or if a link's token was sent for private imagery that the view does not show. */
export function firstView(): FirstView | undefined {
  const { at, layers } = site.value.view;
  const loaded = layers.filter(({ layer }) => exists(layer));
  if (!at && loaded.length === 0) return undefined;
  const hasOwnImagery = hasToken && areas.value.some(({ theme }) => isPrivate(theme));
  if (hasOwnImagery && !loaded.some(({ layer }) => isPrivate(layer))) return undefined;
  return {
    layers: loaded.map(({ layer, opacity }) => ({ selection: layer, opacity })),
    camera: at ? { center: [at.lon, at.lat], scale: at.scale } : undefined,
  };
}
