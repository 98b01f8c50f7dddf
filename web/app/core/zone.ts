// The grid's zones and scales.

import { type Bounds, clamp, type LonLat, wrap } from "./bounds";

export const TILE_PIXELS = 200;
export const COARSEST_SCALE = 23;

export const metresPerPixel = (scale: number): number => 2 ** (scale - 10);
export const scaleOf = (metresPerPixel: number): number => Math.log2(metresPerPixel) + 10;

export interface Zone {
  /** As in tile URLs: `12N`. */
  name: string;
  crs: string;
  bounds: Bounds;
  centralLon: number;
}

/** Null near the poles, where UTM ends. */
export function zoneAt([lon, lat]: LonLat): Zone | null {
  if (lat < -80 || lat > 84) return null;
  const number = clamp(Math.floor((wrap(lon) + 180) / 6) + 1, 1, 60);
  const west = number * 6 - 186;
  const isNorth = lat >= 0;
  return {
    name: `${number}${isNorth ? "N" : "S"}`,
    crs: `EPSG:${(isNorth ? 32600 : 32700) + number}`,
    bounds: isNorth ? [west, 0, west + 6, 84] : [west, -80, west + 6, 0],
    centralLon: west + 3,
  };
}
