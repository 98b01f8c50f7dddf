// Sea, coasts and borders, painted tile by tile over the page's land-coloured background.

import TileLayer from "ol/layer/Tile";
import { getTransform } from "ol/proj";
import ImageTile from "ol/source/ImageTile";
import { createXYZ } from "ol/tilegrid";
import TileGrid from "ol/tilegrid/TileGrid";
import { type Bounds, clamp, widthOf } from "../core/bounds";
import { el } from "../core/dom";
import { watch } from "../core/signal";
import { complain } from "../core/toast";
import { metresPerPixel, type Zone } from "../core/zone";
import { Depth } from "./depth";
import { boundsOf, map, MERCATOR, zone } from "./map";
import { type Line, outlines } from "./outlines";
import { palette } from "./palette";
import { withRetries } from "./retry";

const TILE_PIXELS = 512;
/** Closer than this, Natural Earth's coasts are too rough to show beside imagery. */
export const FINEST_BASEMAP_SCALE = 14.5;
const DETAILED_BELOW_METRES = 1500;
const STATES_BELOW_METRES = 20_000;

/** Follows the lines that come near a box. Points beyond it move to its edge, where any projection still holds. */
function trace(lines: Line[], box: Bounds, toPixel: (lon: number, lat: number) => [number, number]): Path2D {
  const path = new Path2D();
  const [west, south, east, north] = box;
  for (const { points, extent } of lines) {
    if (extent[1] > north || extent[3] < south) continue;
    for (const turn of [-360, 0, 360]) {
      if (extent[0] + turn > east || extent[2] + turn < west) continue;
      const sides = ([x = 0, y = 0]: number[] = []): number =>
        +(x + turn < west) | (+(x + turn > east) << 1) | (+(y < south) << 2) | (+(y > north) << 3);
      let [before, here] = [0, sides(points[0])];
      points.forEach(([x = 0, y = 0], index) => {
        const after = index + 1 < points.length ? sides(points[index + 1]) : 0;
        // Of a run of points beyond the same edges, only the first and the last matter.
        if (here === 0 || here !== before || here !== after) {
          const pixel = toPixel(clamp(x + turn, west, east), clamp(y, south, north));
          if (index === 0) path.moveTo(...pixel);
          else path.lineTo(...pixel);
        }
        [before, here] = [here, after];
      });
    }
  }
  return path;
}

async function paint(extent: number[], within: Zone | null): Promise<HTMLCanvasElement> {
  const [left = 0, , right = 0, top = 0] = extent;
  const resolution = (right - left) / TILE_PIXELS;
  const { land, borders, states } = await outlines(resolution < DETAILED_BELOW_METRES);

  const bounds = boundsOf(extent, within);
  const box: Bounds = [bounds[0] - 1, Math.max(bounds[1] - 1, -86), bounds[0] + widthOf(bounds) + 1, bounds[3] + 1];
  const project = getTransform("EPSG:4326", within?.crs ?? MERCATOR);
  const toPixel = (lon: number, lat: number): [number, number] => {
    const [x = 0, y = 0] = project?.([lon, lat]) ?? [];
    return [(x - left) / resolution, (top - y) / resolution];
  };

  const pixels = Math.round(TILE_PIXELS * Math.min(devicePixelRatio, 2));
  const canvas = el("canvas", { width: pixels, height: pixels });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  context.scale(pixels / TILE_PIXELS, pixels / TILE_PIXELS);
  context.lineJoin = "round";
  const stroke = (path: Path2D, strokeStyle: string, lineWidth: number): void => {
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  };

  const coast = trace(land, box, toPixel);
  context.fillStyle = palette.value.sea;
  context.fillRect(0, 0, TILE_PIXELS, TILE_PIXELS);
  stroke(coast, palette.value.coast, 1.5);
  context.globalCompositeOperation = "destination-out";
  context.fill(coast, "evenodd");
  context.globalCompositeOperation = "source-over";
  if (resolution < STATES_BELOW_METRES) stroke(trace(states, box, toPixel), palette.value.border, 0.6);
  stroke(trace(borders, box, toPixel), palette.value.border, 1);
  return canvas;
}

export function drawBasemap(): void {
  const layer = new TileLayer({
    zIndex: Depth.basemap,
    className: "basemap",
    minResolution: metresPerPixel(FINEST_BASEMAP_SCALE),
  });
  map.addLayer(layer);

  watch([zone, palette], () => {
    const within = zone.value;
    const tileGrid = within
      ? new TileGrid({ origin: [0, 0], resolutions: [18, 17, 16, 15].map(metresPerPixel), tileSize: TILE_PIXELS })
      : createXYZ({ tileSize: TILE_PIXELS, maxZoom: 12 });
    const loader = (z: number, x: number, y: number): Promise<HTMLCanvasElement> =>
      paint(tileGrid.getTileCoordExtent([z, x, y]), within).catch((error: unknown) => {
        complain(error);
        throw error;
      });
    const options = { projection: within?.crs ?? MERCATOR, tileGrid, wrapX: !within, transition: 0 };
    layer.clearRenderer();
    layer.setSource(withRetries(new ImageTile({ ...options, loader })));
  });
}
