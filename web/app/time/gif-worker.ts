// Encodes a GIF off the page's thread. It answers each frame with the bytes that the frame adds to the file.

import { GIFEncoder, quantize } from "gifenc";
import { dithered } from "./dither";

const GIF_COLOURS = 256;

export interface EncoderMessage {
  frame: ImageData;
  delayMs: number;
  isLast: boolean;
}

const encoder = GIFEncoder();

onmessage = ({ data: { frame, delayMs, isLast } }: MessageEvent<EncoderMessage>) => {
  // Each date has a palette of its own, since seasons and cameras share few colours.
  const palette = quantize(frame.data, GIF_COLOURS);
  encoder.writeFrame(dithered(frame, palette), frame.width, frame.height, { palette, delay: delayMs });
  if (isLast) encoder.finish();
  postMessage(encoder.bytes());
  encoder.stream.reset();
};
