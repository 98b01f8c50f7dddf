// The grid's zones and scales.

import { type Bounds, clamp, type LonLat, wrap } from "./bounds";

export const TILE_PIXELS = 200;
export const COARSEST_SCALE = 23;

const ONE_METRE_SCALE = 10;
const ZONE_DEGREES = 6;
const ZONE_COUNT = 60;
// Where UTM ends.
const MIN_LAT = -80;
const MAX_LAT = 84;
// A zone's EPSG code is its number plus one of these.
const NORTHERN_EPSG_BASE = 32600;
const SOUTHERN_EPSG_BASE = 32700;

export const metresPerPixel = (scale: number): number => 2 ** (scale - ONE_METRE_SCALE);
export const scaleOf = (metresPerPixel: number): number => Math.log2(metresPerPixel) + ONE_METRE_SCALE;

export interface Zone {
  /** As in tile URLs: `12N`. */
  name: string;
  crs: string;
  bounds: Bounds;
  centralLon: number;
}

/** Null near the poles, where UTM ends. */
export function zoneAt([lon, lat]: LonLat): Zone | null {
  if (lat < MIN_LAT || lat > MAX_LAT) return null;
  const number = clamp(Math.floor((wrap(lon) + 180) / ZONE_DEGREES) + 1, 1, ZONE_COUNT);
  const west = (number - 1) * ZONE_DEGREES - 180;
  const east = west + ZONE_DEGREES;
  const isNorth = lat >= 0;
  return {
    name: `${number}${isNorth ? "N" : "S"}`,
    crs: `EPSG:${(isNorth ? NORTHERN_EPSG_BASE : SOUTHERN_EPSG_BASE) + number}`,
    bounds: isNorth ? [west, 0, east, MAX_LAT] : [west, MIN_LAT, east, 0],
    centralLon: (west + east) / 2,
  };
}
