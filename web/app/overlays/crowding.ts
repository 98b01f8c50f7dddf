// How far out an overlay is drawn. A county's parcels would otherwise lie over all its imagery as a haze.

import { centerOf } from "../core/bounds";
import type { Overlay } from "../core/replies";
import { scaleOfZoom } from "../map/travel";

/** With no more features than this, an overlay cannot hide the imagery however far out the map is. */
const MAX_SPARSE_FEATURES = 2000;
/** This far below its `detail_zoom`, a typical feature is about two pixels across. */
const MAX_ZOOMS_BELOW_DETAIL = 2.5;

export const isCrowded = ({ features }: Overlay): boolean => features > MAX_SPARSE_FEATURES;

/** The grid's scale beyond which it is not drawn. */
export function coarsestScaleOf(overlay: Overlay): number {
  if (!isCrowded(overlay)) return Infinity;
  return scaleOfZoom(overlay.detail_zoom - MAX_ZOOMS_BELOW_DETAIL, centerOf(overlay.bounds));
}
