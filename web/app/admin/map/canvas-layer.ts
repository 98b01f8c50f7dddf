// A layer that is painted afresh for each view, from pictures that are fetched as they are needed.

import type { Coordinate } from "ol/coordinate";
import type { Extent } from "ol/extent";
import ImageLayer from "ol/layer/Image";
import ImageCanvas from "ol/source/ImageCanvas";
import { el } from "../../core/dom";

const MAX_PICTURES_HELD = 600;
/** Pictures that arrive together are painted together. */
const REPAINT_DELAY_MS = 60;

export interface Painting {
  context: CanvasRenderingContext2D;
  extent: Extent;
  /** From the map's coordinates to the canvas's pixels. */
  toPixel: (coordinate: Coordinate) => [x: number, y: number];
  /** Undefined until it has arrived. The layer is then painted again. */
  picture: (address: string) => HTMLImageElement | undefined;
}

export function canvasLayer(className: string, paint: (painting: Painting) => void): ImageLayer<ImageCanvas> {
  const held = new Map<string, HTMLImageElement>();
  let timer: number | undefined;
  const repaintSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      source.changed();
    }, REPAINT_DELAY_MS);
  };
  const picture = (address: string): HTMLImageElement | undefined => {
    const image = held.get(address) ?? el("img", { src: address, onload: repaintSoon });
    // A map keeps its keys in the order of setting, so the first is the one that was used longest ago.
    held.delete(address);
    held.set(address, image);
    const [oldest = ""] = held.keys();
    if (held.size > MAX_PICTURES_HELD) held.delete(oldest);
    return image.complete && image.naturalWidth > 0 ? image : undefined;
  };

  const source = new ImageCanvas({
    canvasFunction(extent, resolution, pixelRatio, [width = 1, height = 1]) {
      const canvas = el("canvas", { width: Math.round(width), height: Math.round(height) });
      const context = canvas.getContext("2d");
      const [left = 0, , , top = 0] = extent;
      const pixelsPerUnit = pixelRatio / resolution;
      const toPixel: Painting["toPixel"] = ([x = 0, y = 0]) => [(x - left) * pixelsPerUnit, (top - y) * pixelsPerUnit];
      if (context) paint({ context, extent, toPixel, picture });
      return canvas;
    },
  });
  return new ImageLayer({ className, source });
}
