// Each overlay's colour, and the sample of it that names go with.

import "../styles/overlays.css";

import { span } from "../core/dom";
import type { Overlay } from "../core/replies";
import { overlays } from "./state";

/** Bright, unlike the ground, and unlike the pin and one another. */
const COLOURS = ["#ffd83d", "#3de0ff", "#ff6ee6", "#ff9433", "#b98cff", "#ffffff", "#7dff6e", "#4d9fff"];
/** Out of 255. Below it, a colour gets a light casing and not a dark one. */
const DARK_BELOW_BRIGHTNESS = 90;

/** Those with no colour of their own take, in turn, the ones that no other has been given. */
export function colourOf({ name, colour }: Overlay): string {
  if (colour) return colour;
  const unused = COLOURS.filter((candidate) => overlays.value.every((other) => other.colour !== candidate));
  const turn = overlays.value.filter((other) => !other.colour).findIndex((other) => other.name === name);
  return unused[turn % unused.length] ?? "#ffffff";
}

/** What sets a line or a label of this colour off from any ground, as `#rrggbb`. */
export function casingOf(colour: string): string {
  const band = (start: number): number => parseInt(colour.slice(start, start + 2), 16);
  const brightness = 0.299 * band(1) + 0.587 * band(3) + 0.114 * band(5);
  return brightness < DARK_BELOW_BRIGHTNESS ? "#ffffff" : "#111111";
}

/** A box, a line or a dot, as the map draws it. */
export function swatch(overlay: Overlay): HTMLElement {
  const colour = colourOf(overlay);
  const sample = span(`overlay-swatch ${overlay.geometry}`);
  sample.style.setProperty("--colour", colour);
  sample.style.setProperty("--casing", casingOf(colour));
  return sample;
}
