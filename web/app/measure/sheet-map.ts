// Frames the shape in the printed sheet's map: whole, clear of the legend, and at a scale that a rule has.

import { boundingExtent, getCenter, getSize } from "ol/extent";
import { part } from "../core/dom";
import { scaleOf } from "../core/zone";
import { PIXEL_METRES } from "../features/print";
import { look, map, pointAt, project, size, zone } from "../map/map";
import { framing } from "../map/travel";
import { boundsAround } from "./geodesy";
import { shape } from "./shape";

/** The ground that shows round the shape. */
const MARGIN_PIXELS = 28;
/** Each, times a power of ten, is on a scale rule. */
const USUAL_SCALES = [1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10];
const SMALLEST_RATIO = 10;

/** The map, less strips of so many pixels along its right and its top. */
interface Room {
  right: number;
  top: number;
}

/** The N of the scale 1:N at which so much ground fits in the room. */
function ratioFor([widthMetres = 0, heightMetres = 0]: number[], { right, top }: Room): number {
  const [width, height] = size();
  const across = Math.max(width - right - 2 * MARGIN_PIXELS, 1);
  const up = Math.max(height - top - 2 * MARGIN_PIXELS, 1);
  const metresPerPixel = Math.max(widthMetres / across, heightMetres / up);
  const tightest = Math.max(metresPerPixel / PIXEL_METRES, SMALLEST_RATIO);
  const power = 10 ** Math.floor(Math.log10(tightest));
  return power * (USUAL_SCALES.find((factor) => factor * power >= tightest) ?? 10);
}

export function frameShape(): void {
  const { corners } = shape.value;
  map.updateSize();
  // This settles the projection. Web Mercator has no one scale to make round.
  look(framing(boundsAround(corners), 0));
  if (!zone.value) return;

  const extent = boundingExtent(corners.map(project));
  const ground = getSize(extent);
  const besideLegend: Room = { right: part("legend").offsetWidth, top: 0 };
  const belowLegend: Room = { right: 0, top: part("legend").offsetHeight };
  const room = ratioFor(ground, besideLegend) <= ratioFor(ground, belowLegend) ? besideLegend : belowLegend;

  const metresPerPixel = ratioFor(ground, room) * PIXEL_METRES;
  const [x = 0, y = 0] = getCenter(extent);
  const center = pointAt([x + (room.right / 2) * metresPerPixel, y + (room.top / 2) * metresPerPixel]);
  look({ center, scale: scaleOf(metresPerPixel) });
}
