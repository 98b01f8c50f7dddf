// What to show, and from where, when a link leaves that unsaid.

import { intersects, type LonLat } from "../core/bounds";
import type { Area } from "../core/replies";
import { base, draws, exists, kindRank, themeOf } from "../core/selection";
import { hasToken } from "../core/server";
import { site } from "../core/site";
import { areas, type Camera, camera, layers, opening } from "../core/state";
import { look } from "../map/map";
import { framing, framingArea } from "../map/travel";

/** For a link that gives a point and no scale: a few streets, unless the imagery there is coarser or smaller. */
const POINT_SCALE = 11;

/** Whoever has a token was sent it for the private imagery. */
const isPrivate = (selection: string): boolean => themeOf(selection)?.private === true;

/** Whether the page's token was sent for private imagery that the site's first view does not show. */
function isForOtherImagery(): boolean {
  const hasOwnImagery = hasToken && areas.value.some(({ theme }) => isPrivate(theme));
  return hasOwnImagery && !site.value.view.layers.some(({ layer }) => isPrivate(layer));
}

/** The first view's overlays, as a link's field. Empty, which is all of them, if the operator has not said. */
export function firstOverlays(): string {
  const { overlays } = site.value.view;
  return overlays && !isForOtherImagery() ? `overlays=${overlays.join(",")}` : "";
}

/** What the operator chose with `terra site`. False if there is nothing of the kind to show. */
function openOnFirstView(): boolean {
  const { at, layers: stack } = site.value.view;
  const loaded = stack.filter(({ layer }) => exists(layer));
  if ((!at && loaded.length === 0) || isForOtherImagery()) return false;
  layers.set(loaded.map(({ layer, opacity }) => ({ selection: layer, opacity })));
  openOnImagery(at ? { center: [at.lon, at.lat], scale: at.scale } : undefined);
  return true;
}

/** What `terra serve PATH` named, unless the token has other imagery. False if there is nothing of the kind to show. */
function openOnServedPaths(): boolean {
  const served = opening.value;
  if (!served || (!isPrivate(served.layer) && areas.value.some(({ theme }) => isPrivate(theme)))) return false;
  layers.set([{ selection: served.layer, opacity: 1 }]);
  look(framing(served.bounds, served.scale - 1));
  return true;
}

/** Shows the largest area of the most photographic kind, a token's own first; or, given a camera, the best theme there. */
export function openOnImagery(wanted?: Camera): void {
  const isUnchosen = !wanted && layers.value.length === 0;
  if (isUnchosen && (openOnFirstView() || openOnServedPaths())) return;
  const isThere = ({ bounds }: Area): boolean => !!wanted && intersects(bounds, [...wanted.center, ...wanted.center]);
  const ranked = areas.value.toSorted(
    (a, b) =>
      Number(isThere(b)) - Number(isThere(a)) ||
      Number(isPrivate(b.theme)) - Number(isPrivate(a.theme)) ||
      kindRank(a.theme) - kindRank(b.theme),
  );
  if (layers.value.length === 0 && ranked[0]) layers.set([{ selection: ranked[0].theme, opacity: 1 }]);
  const area = ranked.find(({ theme, vintages }) => draws(base(), theme, vintages));
  look(wanted ?? (area ? framingArea(area) : camera.value));
}

/** Looks at a point from a distance that suits the imagery there. */
export function framingPoint(center: LonLat): Camera {
  const there = areas.value.filter(({ bounds }) => intersects(bounds, [...center, ...center]));
  const drawn = there.filter(({ theme, vintages }) => draws(base(), theme, vintages));
  const [finest] = (drawn.length > 0 ? drawn : there).toSorted((a, b) => a.scale - b.scale);
  if (!finest) return { center, scale: POINT_SCALE };
  return { center, scale: Math.max(finest.scale, Math.min(framingArea(finest).scale, POINT_SCALE)) };
}
