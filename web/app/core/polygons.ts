// The polygons in GeoJSON.

import type { Geometry, Position } from "geojson";

/** Each as its rings. A point or a line has none. */
export function polygonsOf(geometry: Geometry): Position[][][] {
  if (geometry.type === "Polygon") return [geometry.coordinates];
  return geometry.type === "MultiPolygon" ? geometry.coordinates : [];
}
