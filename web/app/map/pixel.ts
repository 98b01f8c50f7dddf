// Where a place is on screen.

import type { Pixel } from "ol/pixel";
import { type LonLat, wrap } from "../core/bounds";
import { map, project, unproject } from "./map";

/** From the map's top left corner. Unlike OpenLayers' own answer, it does not wait for the next frame to be drawn. */
export function pixelOf([lon, lat]: LonLat): Pixel {
  const view = map.getView();
  const [centerX = 0, centerY = 0] = view.getCenter() ?? [];
  const [middleLon] = unproject([centerX, centerY]);
  const [x = 0, y = 0] = project([wrap(lon, middleLon), lat]);
  const resolution = view.getResolution() ?? 1;
  const [width = 0, height = 0] = map.getSize() ?? [];
  return [width / 2 + (x - centerX) / resolution, height / 2 - (y - centerY) / resolution];
}

export function isOnMap(point: LonLat): boolean {
  const [x = NaN, y = NaN] = pixelOf(point);
  const [width = 0, height = 0] = map.getSize() ?? [];
  return x >= 0 && x <= width && y >= 0 && y <= height;
}
