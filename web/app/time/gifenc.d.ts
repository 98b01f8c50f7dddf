// The package has no types of its own. These are the parts that are used.

declare module "gifenc" {
  export type Colour = [red: number, green: number, blue: number];

  export interface Encoder {
    /** `delay` is in milliseconds. */
    writeFrame(indices: Uint8Array, width: number, height: number, options: { palette: Colour[]; delay: number }): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
    stream: { reset(): void };
  }

  export function GIFEncoder(): Encoder;
  export function quantize(rgba: Uint8ClampedArray, maxColours: number): Colour[];
  export function nearestColorIndex(palette: Colour[], colour: Colour): number;
}
