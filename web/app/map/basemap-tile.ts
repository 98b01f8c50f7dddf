// One tile of sea, coasts and borders, for a land-coloured background.

import { getTransform } from "ol/proj";
import { type Bounds, clamp, type LonLat, widthOf } from "../core/bounds";
import { el } from "../core/dom";
import { type Line, outlines } from "./outlines";
import { palette } from "./palette";

export const BASEMAP_TILE_PIXELS = 512;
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

/** `extent` is in `crs`, and `bounds` is the box round it in degrees. */
export async function paintBasemap(extent: number[], crs: string, bounds: Bounds): Promise<HTMLCanvasElement> {
  const [left = 0, , right = 0, top = 0] = extent;
  const resolution = (right - left) / BASEMAP_TILE_PIXELS;
  const { land, borders, states } = await outlines(resolution < DETAILED_BELOW_METRES);

  const [west, south, , north] = bounds;
  const east = west + widthOf(bounds);
  const box: Bounds = [
    west - MARGIN_DEGREES,
    Math.max(south - MARGIN_DEGREES, MIN_LAT),
    east + MARGIN_DEGREES,
    north + MARGIN_DEGREES,
  ];
  const project = getTransform("EPSG:4326", crs);
  const toPixel: ToPixel = (lon, lat) => {
    const [x = 0, y = 0] = project?.([lon, lat]) ?? [];
    return [(x - left) / resolution, (top - y) / resolution];
  };

  const pixels = Math.round(BASEMAP_TILE_PIXELS * Math.min(devicePixelRatio, 2));
  const canvas = el("canvas", { width: pixels, height: pixels });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  context.scale(pixels / BASEMAP_TILE_PIXELS, pixels / BASEMAP_TILE_PIXELS);
  context.lineJoin = "round";
  const stroke = (path: Path2D, strokeStyle: string, lineWidth: number): void => {
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  };

  const coast = trace(land, box, toPixel);
  context.fillStyle = palette.value.sea;
  context.fillRect(0, 0, BASEMAP_TILE_PIXELS, BASEMAP_TILE_PIXELS);
  stroke(coast, palette.value.coast, 1.5);
  context.globalCompositeOperation = "destination-out";
  context.fill(coast, "evenodd");
  context.globalCompositeOperation = "source-over";
  if (resolution < STATES_BELOW_METRES) stroke(trace(states, box, toPixel), palette.value.border, 0.6);
  stroke(trace(borders, box, toPixel), palette.value.border, 1);
  return canvas;
}
