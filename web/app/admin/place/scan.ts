// The shape of a scan's pyramid of tiles.

export type Pixel = [column: number, row: number];

export interface Scan {
  id: string;
  width: number;
  height: number;
  tilePixels: number;
}

/** The level at which the whole picture fits one tile. Each level has half the size of the one before. */
export const topLevel = ({ width, height, tilePixels }: Scan): number =>
  Math.max(Math.ceil(Math.log2(Math.max(width, height) / tilePixels)), 0);
