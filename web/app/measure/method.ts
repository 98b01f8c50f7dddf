// How the figures were made, in words for someone who has only the printed sheet.

import * as format from "../core/format";
import { holdsHeights } from "../core/selection";
import { units } from "../core/state";
import type { Answer, ProfileAnswer, StatisticsAnswer, VolumeAnswer } from "./answer";
import { lineOf } from "./profile";
import type { Base } from "./question";

const ON_THE_GROUND = "Lengths and areas are horizontal, on the WGS 84 ellipsoid.";
const OWN_DATUM = "Heights are in the surveys' own vertical datum.";

const BASES: Record<Base["method"], string> = {
  layer: "the base survey",
  level: "a level base",
  plane: "a plane fitted by least squares to the heights along the outline",
  edge: "a base triangulated from the heights along the outline",
  lowest: "a level base through the lowest point of the outline",
};

export function cellSize(metres: number): string {
  return units.value === "us" ? format.distance(metres, "us") : format.resolution(metres);
}

function uncertaintyMethod({ method }: Base, uncertainty: number | null): string {
  if (method === "level") return "No uncertainty is estimated against a given level.";
  if (uncertainty === null) return "Too little of the ground around has heights to estimate an uncertainty.";
  const evidence =
    method === "layer" ? "how the two surveys differ around the outline" : "how rough the ground is along the outline";
  return `The uncertainty is a 95% interval, estimated from ${evidence}, not from control points.`;
}

function volumeMethod({ base, reply }: VolumeAnswer): string[] {
  return [
    `The surface was compared, cell by cell within the outline, with ${BASES[base.method]}.`,
    "Fill is the volume above the base, cut is the volume below it, and net is fill less cut.",
    "Cells with no data are left out, not counted as zero.",
    uncertaintyMethod(base, reply.uncertainty_m3),
    ON_THE_GROUND,
    OWN_DATUM,
  ];
}

function statisticsMethod({ reply }: StatisticsAnswer): string[] {
  const resolution = reply.polygons[0]?.resolution_m;
  const cells = resolution ? `${cellSize(resolution)} cells` : "cells";
  return [
    `The figures are of the ${cells} within the outline, weighted by their area.`,
    "Cells with no data are left out, not counted as zero.",
    ON_THE_GROUND,
  ];
}

function profileMethod(profiles: ProfileAnswer): string[] {
  const { distances_m = [], length_m = 0 } = lineOf(profiles) ?? {};
  const spacing = format.distance(length_m / Math.max(distances_m.length - 1, 1), units.value);
  return [
    `Each survey was sampled at the same ${format.number(distances_m.length)} points, about ${spacing} apart.`,
    "Distances run from point 1. A line breaks where its survey has no data.",
    ON_THE_GROUND,
    holdsHeights(profiles.surface) ? OWN_DATUM : "",
  ];
}

export function methodOf(answer: Answer): string[] {
  switch (answer.kind) {
    case "volume":
      return volumeMethod(answer);
    case "statistics":
      return statisticsMethod(answer);
    case "profile":
      return profileMethod(answer);
    case "refusal":
      return [ON_THE_GROUND];
  }
}
