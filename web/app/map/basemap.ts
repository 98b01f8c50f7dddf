// Sea, coasts and borders, painted tile by tile over the page's land-coloured background.

import TileLayer from "ol/layer/Tile";
import { getTransform } from "ol/proj";
import ImageTile from "ol/source/ImageTile";
import { createXYZ } from "ol/tilegrid";
import TileGrid from "ol/tilegrid/TileGrid";
import { type Bounds, clamp, type LonLat, widthOf } from "../core/bounds";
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

/** Lines are traced this far beyond a tile, so that where they are cut off never shows. */
const MARGIN_DEGREES = 1;
/** Just beyond Web Mercator's square. The pole itself has no position in it. */
const MIN_LAT = -86;
/** A line is drawn in the world itself and in the copy on either side. */
const WORLD_OFFSETS_DEGREES = [-360, 0, 360];

type ToPixel = (lon: number, lat: number) => [number, number];

/** A bit for each edge of the box that a point lies beyond, as in Cohen and Sutherland's clipping; 0 inside it. */
function outcode([lon, lat]: LonLat, [west, south, east, north]: Bounds): number {
  let code = 0;
  if (lon < west) code |= 0b0001;
  if (lon > east) code |= 0b0010;
  if (lat < south) code |= 0b0100;
  if (lat > north) code |= 0b1000;
  return code;
}

/** Adds one line to a path. Points beyond the box move to its edge, where any projection still holds. */
function traceLine(path: Path2D, { points }: Line, offset: number, box: Bounds, toPixel: ToPixel): void {
  const [west, south, east, north] = box;
  const codes = points.map(([lon = 0, lat = 0]) => outcode([lon + offset, lat], box));
  for (const [index, [lon = 0, lat = 0]] of points.entries()) {
    const code = codes[index];
    // Of a run of points beyond the same edges, only the first and the last matter.
    if (code !== 0 && code === codes[index - 1] && code === codes[index + 1]) continue;
    const pixel = toPixel(clamp(lon + offset, west, east), clamp(lat, south, north));
    if (index === 0) path.moveTo(...pixel);
    else path.lineTo(...pixel);
  }
}

/** A path along the lines that come near a box. */
function trace(lines: Line[], box: Bounds, toPixel: ToPixel): Path2D {
  const path = new Path2D();
  const [west, south, east, north] = box;
  for (const line of lines) {
    const [lineWest, lineSouth, lineEast, lineNorth] = line.extent;
    if (lineSouth > north || lineNorth < south) continue;
    for (const offset of WORLD_OFFSETS_DEGREES) {
      if (lineWest + offset <= east && lineEast + offset >= west) traceLine(path, line, offset, box, toPixel);
    }
  }
  return path;
}

async function paint(extent: number[], within: Zone | null): Promise<HTMLCanvasElement> {
  const [left = 0, , right = 0, top = 0] = extent;
  const resolution = (right - left) / TILE_PIXELS;
  const { land, borders, states } = await outlines(resolution < DETAILED_BELOW_METRES);

  const bounds = boundsOf(extent, within);
  const [west, south, , north] = bounds;
  const east = west + widthOf(bounds);
  const box: Bounds = [
    west - MARGIN_DEGREES,
    Math.max(south - MARGIN_DEGREES, MIN_LAT),
    east + MARGIN_DEGREES,
    north + MARGIN_DEGREES,
  ];
  const project = getTransform("EPSG:4326", within?.crs ?? MERCATOR);
  const toPixel: ToPixel = (lon, lat) => {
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
