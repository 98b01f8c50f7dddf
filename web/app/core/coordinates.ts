// One position in the notations that people paste into other programs.

import { forward } from "mgrs";
import { transform } from "ol/proj";
import type { LonLat } from "./bounds";
import { zoneAt } from "./zone";

// Hundredths of a second of arc.
const HUNDREDTHS_PER_MINUTE = 6000;
const HUNDREDTHS_PER_DEGREE = 60 * HUNDREDTHS_PER_MINUTE;

export const decimal = ([lon, lat]: LonLat): string => `${lat.toFixed(6)}, ${lon.toFixed(6)}`;

function sexagesimal(degrees: number, positive: string, negative: string): string {
  // Rounded first, so that 59.999 seconds carries into the minutes.
  const hundredths = Math.round(Math.abs(degrees) * HUNDREDTHS_PER_DEGREE);
  const minutes = String(Math.floor(hundredths / HUNDREDTHS_PER_MINUTE) % 60).padStart(2, "0");
  const seconds = ((hundredths % HUNDREDTHS_PER_MINUTE) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / HUNDREDTHS_PER_DEGREE)}°${minutes}'${seconds}"${degrees < 0 ? negative : positive}`;
}

/** Each notation's name and text. UTM and MGRS are left out near the poles. */
export function notations(point: LonLat): [string, string][] {
  const angles: [string, string][] = [
    ["Decimal", decimal(point)],
    ["DMS", `${sexagesimal(point[1], "N", "S")} ${sexagesimal(point[0], "E", "W")}`],
  ];
  const zone = zoneAt(point);
  if (!zone) return angles;
  const metres = transform(point, "EPSG:4326", zone.crs).map((value) => value.toFixed(1));
  const mgrs = forward(point).replace(/^(\d+[A-Z])([A-Z]{2})(\d{5})(\d{5})$/, "$1 $2 $3 $4");
  return [...angles, ["UTM", `${zone.name} ${metres.join(" ")}`], ["MGRS", mgrs]];
}
