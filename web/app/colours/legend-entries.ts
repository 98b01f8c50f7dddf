// Draws the legends over the map.

import { div, el, fill, part, span } from "../core/dom";
import { addToLegend } from "../core/legend";
import { base, datesCompared, label } from "../core/selection";
import { watch } from "../core/signal";
import { layers, themes } from "../core/state";
import { legendHeading, legends, type ShownLegend } from "./legends";

export function rampBar({ colours }: ShownLegend): HTMLElement {
  const bar = div("ramp");
  bar.style.backgroundImage = `linear-gradient(to right, ${colours.join(", ")})`;
  return bar;
}

/** A long one breaks before its dates, and not at their hyphens. */
function layerName(selection: string): HTMLElement {
  const facts = label(selection).split(/(?<=· )/);
  return span("detail", ...facts.map((fact) => span("fact", fact)));
}

const entry = (legend: ShownLegend): HTMLElement =>
  el(
    "figure",
    {},
    el("figcaption", {}, legendHeading(legend)),
    rampBar(legend),
    div("ends", ...legend.labels.map((text) => span("", text.replace(/^-/, "−")))),
    ...legend.selections.map(layerName),
  );

export function drawLegends(): void {
  const holder = div("ramps");
  addToLegend(holder);
  watch([legends, layers, themes], () => {
    // No change is nearly white, and so is the bare map.
    const hatchesGaps = datesCompared(base()) !== undefined;
    part("frame").classList.toggle("hatched", hatchesGaps);
    holder.hidden = legends.value.length === 0;
    fill(holder, ...legends.value.map(entry), hatchesGaps && div("gap", span("swatch"), "No data"));
  });
}
