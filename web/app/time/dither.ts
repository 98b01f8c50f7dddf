// Floyd and Steinberg's error diffusion. gifenc has none, and without it fields and water come out in bands.

import { type Colour, nearestColorIndex } from "gifenc";
import { clamp } from "../core/bounds";

const BANDS = 3;
const RGBA = 4;
/** Colours that agree in this many bits of each band share one search of the palette. */
const KEY_BITS = 7;
const NOT_SEARCHED = -1;
/** Passing on less than the whole error keeps lettering and flat colours free of speckles. */
const DIFFUSED = 0.8;

function nearestIn(palette: Colour[]): (colour: Colour) => number {
  const found = new Int16Array(2 ** (BANDS * KEY_BITS)).fill(NOT_SEARCHED);
  return (colour) => {
    const key = colour.reduce((bits, value) => (bits << KEY_BITS) | (value >> (8 - KEY_BITS)), 0);
    if (found[key] === NOT_SEARCHED) found[key] = nearestColorIndex(palette, colour);
    return found[key] ?? 0;
  };
}

function add(errors: Float32Array, at: number, error: number): void {
  errors[at] = (errors[at] ?? 0) + error;
}

/** Each pixel's place in the palette. */
export function dithered({ data, width, height }: ImageData, palette: Colour[]): Uint8Array {
  const nearest = nearestIn(palette);
  const indices = new Uint8Array(width * height);
  // A row of errors has a spare pixel at each end.
  const rowOfErrors = (): Float32Array => new Float32Array((width + 2) * BANDS);
  const wanted: Colour = [0, 0, 0];
  let errorsBelow = rowOfErrors();

  for (let row = 0; row < height; row++) {
    const errors = errorsBelow;
    errorsBelow = rowOfErrors();
    for (let column = 0; column < width; column++) {
      const pixel = row * width + column;
      const at = (column + 1) * BANDS;
      for (let band = 0; band < BANDS; band++) {
        wanted[band] = clamp((data[pixel * RGBA + band] ?? 0) + (errors[at + band] ?? 0), 0, 255);
      }
      const index = nearest(wanted);
      indices[pixel] = index;
      for (let band = 0; band < BANDS; band++) {
        const sixteenth = (((wanted[band] ?? 0) - (palette[index]?.[band] ?? 0)) * DIFFUSED) / 16;
        add(errors, at + BANDS + band, 7 * sixteenth);
        add(errorsBelow, at - BANDS + band, 3 * sixteenth);
        add(errorsBelow, at + band, 5 * sixteenth);
        add(errorsBelow, at + BANDS + band, sixteenth);
      }
    }
  }
  return indices;
}
