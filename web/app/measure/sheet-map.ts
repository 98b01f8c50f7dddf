// Frames the shape in the printed sheet's map: whole, clear of the legend, and at a scale that a rule has.

import { boundingExtent, getCenter, getSize } from "ol/extent";
import { part } from "../core/dom";
import { camera, isPrinting, units } from "../core/state";
import { scaleOf } from "../core/zone";
import { look, map, pointAt, project, size, zone } from "../map/map";
import { framing } from "../map/travel";
import { PIXEL_METRES, ratioOf, roundRatioFrom, scaleOfRatio } from "../print/scales";
import { boundsAround } from "./geodesy";
import { shape } from "./shape";

/** The ground that shows round the shape. */
const MARGIN_PIXELS = 28;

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
  return roundRatioFrom(metresPerPixel / PIXEL_METRES, units.value);
}

export function frameShape(): void {
  if (!isPrinting.value) return;
  const { corners } = shape.value;
  map.updateSize();
  // This settles the projection.
  look(framing(boundsAround(corners), 0));
  if (!zone.value) {
    const ratio = roundRatioFrom(ratioOf(camera.value.scale), units.value);
    return look({ center: camera.value.center, scale: scaleOfRatio(ratio) });
  }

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
