// Colours for what is drawn on canvas, which CSS cannot reach.

import { Signal, watch } from "../core/signal";
import { isPrinting } from "../core/state";

export const LIGHT = {
  sea: "#c5dbe6",
  coast: "#a9c5d4",
  border: "#b9b0a2",
  text: "#3d3831",
  halo: "#ffffffe0",
  faint: "#7a7266",
};
const DARK = {
  sea: "#10161d",
  coast: "#2f3b47",
  border: "#545c66",
  text: "#e3e5e8",
  halo: "#14171bd9",
  faint: "#9aa1ab",
};

/** The same on any imagery, in light and dark. */
export const MARK = "#e4572e";
export const FONT = "Inter, system-ui, sans-serif";

const dark = matchMedia("(prefers-color-scheme: dark)");
export const palette = new Signal(LIGHT);
const choose = (): void => palette.set(dark.matches && !isPrinting.value ? DARK : LIGHT);
dark.onchange = choose;
watch([isPrinting], choose);
