// The system in which a sheet lists a shape's corners: the site's own, or else UTM.

import { transform } from "ol/proj";
import { centerOf, type LonLat } from "../core/bounds";
import { homeCoordinates, site, systemName } from "../core/site";
import { zoneAt } from "../core/zone";
import { boundsAround } from "./geodesy";

const AXIS_NAMES: Partial<Record<string, string>> = { E: "Easting", N: "Northing", W: "Westing", S: "Southing" };

export interface CornerGrid {
  name: string;
  axes: string[];
  coordinates: number[][];
}

/** In one zone, even where the shape crosses into the next. Null near the poles. */
export function inUtm(corners: LonLat[]): CornerGrid | null {
  const zone = zoneAt(centerOf(boundsAround(corners)));
  if (!zone) return null;
  const coordinates = corners.map((corner) => transform(corner, "EPSG:4326", zone.crs));
  return { name: `WGS 84, UTM zone ${zone.name}, metres`, axes: ["Easting", "Northing"], coordinates };
}

/** Null if there is no home system, or a corner is far outside it. */
export async function inHomeSystem(corners: LonLat[], signal: AbortSignal): Promise<CornerGrid | null> {
  const { crs } = site.value;
  const coordinates = (await homeCoordinates(corners, signal)).filter((point) => point !== null);
  if (!crs || coordinates.length < corners.length) return null;
  return {
    name: systemName(crs),
    axes: crs.axes.map((axis) => AXIS_NAMES[axis] ?? axis),
    coordinates,
  };
}
