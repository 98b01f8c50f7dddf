// The scan over the map, where its fit puts it. Each tile is drawn in cells that are small enough to stay straight.

import { boundingExtent, intersects } from "ol/extent";
import Feature from "ol/Feature";
import LineString from "ol/geom/LineString";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Stroke, Style } from "ol/style";
import { MARK } from "../../map/palette";
import { canvasLayer, type Painting } from "../map/canvas-layer";
import type { SmallMap } from "../map/small-map";
import { pixelsUrl } from "../server/scans";
import { type Pixel, type Scan, topLevel } from "./scan";
import type { Warp } from "./warp";

const CELLS_PER_TILE_SIDE = 16;
/** Cells overlap by this many of a tile's pixels, so that no crack shows between them. */
const OVERLAP_PIXELS = 1;

interface Tile {
  level: number;
  column: number;
  row: number;
}

export class Preview {
  readonly #scan: Scan;
  readonly #picture = canvasLayer("preview", (painting) =>
    this.#paint(painting, { level: topLevel(this.#scan), column: 0, row: 0 }),
  );
  readonly #outline = new LineString([]);
  #warp: Warp | undefined;

  constructor(scan: Scan, { map }: SmallMap) {
    this.#scan = scan;
    const style = new Style({ stroke: new Stroke({ color: MARK, width: 1.5, lineDash: [6, 5] }) });
    map.addLayer(this.#picture);
    map.addLayer(new VectorLayer({ source: new VectorSource({ features: [new Feature(this.#outline)] }), style }));
  }

  show(warp: Warp): void {
    this.#warp = warp;
    this.#outline.setCoordinates(warp.outline());
    this.#picture.getSource()?.changed();
  }

  setOpacity(opacity: number): void {
    this.#picture.setOpacity(opacity);
  }

  /** A tile, and then over it those of its children that the view is close enough for. */
  #paint(painting: Painting, tile: Tile): void {
    const warp = this.#warp;
    const { id, width, height, tilePixels } = this.#scan;
    const side = tilePixels * 2 ** tile.level;
    const [left, top] = [tile.column * side, tile.row * side];
    if (!warp || left >= width || top >= height) return;

    const steps = [0, 0.5, 1];
    const within = (across: number, down: number): Pixel => [
      Math.min(left + across * side, width),
      Math.min(top + down * side, height),
    ];
    if (
      !intersects(
        boundingExtent(steps.flatMap((across) => steps.map((down) => warp.at(within(across, down))))),
        painting.extent,
      )
    )
      return;
    const image = painting.picture(pixelsUrl(id, tile.level, tile.column, tile.row));
    if (!image) return;

    const onCanvas = (x: number, y: number): [number, number] =>
      painting.toPixel(warp.at([left + x * 2 ** tile.level, top + y * 2 ** tile.level]));
    drawInCells(painting.context, image, onCanvas);
    const [[x0, y0], [x1, y1]] = [onCanvas(0, 0), onCanvas(1, 0)];
    const isEnlarged = Math.hypot(x1 - x0, y1 - y0) > Math.SQRT2;
    if (tile.level === 0 || !isEnlarged) return;
    for (const down of [0, 1]) {
      for (const across of [0, 1]) {
        this.#paint(painting, { level: tile.level - 1, column: 2 * tile.column + across, row: 2 * tile.row + down });
      }
    }
  }
}

/** `onCanvas` gives the place of any of the image's pixels. */
function drawInCells(
  context: CanvasRenderingContext2D,
  image: HTMLImageElement,
  onCanvas: (x: number, y: number) => [number, number],
): void {
  const cell = image.naturalWidth / CELLS_PER_TILE_SIDE;
  const drawn = cell + OVERLAP_PIXELS;
  for (let y = 0; y < image.naturalHeight; y += cell) {
    for (let x = 0; x < image.naturalWidth; x += cell) {
      const [originX, originY] = onCanvas(x, y);
      const [rightX, rightY] = onCanvas(x + cell, y);
      const [downX, downY] = onCanvas(x, y + cell);
      const perPixel = [rightX - originX, rightY - originY, downX - originX, downY - originY].map(
        (step) => step / cell,
      );
      context.setTransform(new DOMMatrix([...perPixel, originX, originY]));
      context.drawImage(image, x, y, drawn, drawn, 0, 0, drawn, drawn);
    }
  }
}
