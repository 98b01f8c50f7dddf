// What lies beneath everything on the console's maps: coasts and borders, and published imagery.

import type OlMap from "ol/Map";
import TileLayer from "ol/layer/Tile";
import ImageTile from "ol/source/ImageTile";
import { createXYZ } from "ol/tilegrid";
import { type Bounds, intersects } from "../../core/bounds";
import { el } from "../../core/dom";
import { NO_CONTENT, request, url } from "../../core/server";
import { complain } from "../../core/toast";
import { metresPerPixel } from "../../core/zone";
import { BASEMAP_TILE_PIXELS, FINEST_BASEMAP_SCALE, paintBasemap } from "../../map/basemap-tile";
import { withRetries } from "../../map/retry";
import { boundsOf, MERCATOR } from "./mercator";

const NOTHING = el("canvas", { width: 1, height: 1 });
/** A pixel of about a centimetre. */
export const MAX_ZOOM = 24;

export function basemapLayer(): TileLayer {
  const tileGrid = createXYZ({ tileSize: BASEMAP_TILE_PIXELS, maxZoom: 12 });
  const loader = (z: number, x: number, y: number): Promise<HTMLCanvasElement> => {
    const extent = tileGrid.getTileCoordExtent([z, x, y]);
    return paintBasemap(extent, MERCATOR, boundsOf(extent));
  };
  const source = new ImageTile({ tileGrid, transition: 0, loader });
  return new TileLayer({ className: "basemap", minResolution: metresPerPixel(FINEST_BASEMAP_SCALE), source });
}

/** `loaded` are the boxes within which the layer has anything. */
export function imagerySource(layer: string, loaded: Bounds[], map: OlMap): ImageTile {
  const tileGrid = createXYZ({ maxZoom: MAX_ZOOM });
  const suffix = devicePixelRatio >= 1.5 ? "@2x" : "";
  const source = new ImageTile({
    tileGrid,
    transition: 0,
    async loader(z, x, y, { signal }) {
      const bounds = boundsOf(tileGrid.getTileCoordExtent([z, x, y]));
      if (!loaded.some((box) => intersects(box, bounds))) return NOTHING;
      try {
        const response = await request(url(`xyz/${layer}/${z}/${x}/${y}${suffix}`, { empty: NO_CONTENT }), signal);
        return response.status === NO_CONTENT ? NOTHING : await createImageBitmap(await response.blob());
      } catch (error) {
        // A hole must not pass for "no imagery".
        if (!signal.aborted) complain(error);
        throw error;
      }
    },
  });
  return withRetries(source, map);
}
