// The list of control points with their residuals, and what to do next.

import { LocateFixed, Trash2 } from "lucide";
import { div, el, iconButton, span } from "../../core/dom";
import { fixed, resolution } from "../../core/format";
import { reasonOf } from "../../core/server";
import type { Trial } from "../server/scans";
import { type Draft, MIN_POINTS } from "./draft";

/** With fewer, a fit has too little to spare to show a wrong point. */
const ADVISED_POINTS = 4;

export function nextStep({ points, half }: Draft): string {
  if (half?.pixel) return `Point ${points.length + 1}: now click the same spot on the map.`;
  if (half) return `Point ${points.length + 1}: now click the same spot on the scan.`;
  if (points.length === 0) return "Click a spot on the scan that you can find on the map, such as a road junction.";
  if (points.length < MIN_POINTS) return "Now another, far from the first.";
  if (points.length < ADVISED_POINTS) return "Add more, towards the corners. Four or more show whether any is wrong.";
  return "Drag a point to correct it, add more, or save.";
}

export function verdictOn(trial: Trial | undefined): HTMLElement | undefined {
  if (!trial) return undefined;
  if (trial.outcome === "refused") return el("p", { className: "problem" }, reasonOf(trial.cause));
  // Its first clause counts the points, which the list shows.
  const fit = reasonOf(trial.description.replace(/^[^,]*, /, ""));
  return el("p", { className: "note" }, `${fit} A pixel is ${resolution(trial.resolution_m)} of ground.`);
}

export function pointList(draft: Draft, onShow: (index: number) => void): HTMLElement {
  const fit =
    draft.trial?.outcome === "fitted" && draft.trial.residuals.length === draft.points.length ? draft.trial : undefined;
  const entry = (index: number): HTMLElement => {
    const residual = fit?.residuals[index];
    const miss = residual ? `${fixed(residual.pixels, 1)} px · ${resolution(residual.pixels * fit.resolution_m)}` : "";
    const isHalf = index === draft.points.length;
    return el(
      "li",
      { className: residual?.outlier ? "is-outlier" : "" },
      span("number", String(index + 1)),
      div(
        "text",
        span("residual", isHalf ? "Half marked" : miss),
        residual?.outlier && span("detail", residual.left_out ? "Outlier, left out" : "Outlier"),
      ),
      !isHalf && iconButton(`Show point ${index + 1}`, LocateFixed, () => onShow(index)),
      iconButton(`Delete point ${index + 1}`, Trash2, () => draft.remove(index)),
    );
  };
  const entries = Array.from({ length: draft.points.length + (draft.half ? 1 : 0) }, (_, index) => entry(index));
  return el("ul", { className: "points", ariaLabel: "Control points, and how far the fit misses each" }, ...entries);
}
