// Scales on paper. A ratio is the N of 1:N, and holds when a page is printed at 100%.

import * as format from "../core/format";
import { metresPerPixel, scaleOf } from "../core/zone";

/** CSS defines its pixel as 1/96 inch on paper. */
export const PIXEL_METRES = 0.0254 / 96;

const INCHES_IN_A_FOOT = 12;
const INCHES_IN_A_MILE = 63_360;

/** Those of a metric scale rule, times each power of ten. */
const METRIC_FACTORS = [1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5];
const METRIC_POWERS = [1, 2, 3, 4, 5, 6, 7, 8];
/** Those of an engineer's rule, and of US topographic maps. */
const FEET_TO_AN_INCH = [
  1, 2, 3, 4, 5, 8, 10, 15, 20, 30, 40, 50, 60, 80, 100, 150, 200, 300, 400, 500, 600, 800, 1000, 1500, 2000, 3000,
  4000,
];
const MILES_TO_AN_INCH = [1, 1.5, 2, 3, 4, 6, 8, 10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 1000, 2000, 4000];

/** The closest first. */
const ROUND_RATIOS: Record<format.Units, number[]> = {
  metric: METRIC_POWERS.flatMap((power) => METRIC_FACTORS.map((factor) => factor * 10 ** power)),
  us: [
    ...FEET_TO_AN_INCH.map((feet) => feet * INCHES_IN_A_FOOT),
    ...MILES_TO_AN_INCH.map((miles) => miles * INCHES_IN_A_MILE),
  ],
};

export const roundRatios = (units: format.Units): number[] => ROUND_RATIOS[units];

/** From and to the grid's scale, for a map that is printed at its size on screen. */
export const ratioOf = (scale: number): number => metresPerPixel(scale) / PIXEL_METRES;
export const scaleOfRatio = (ratio: number): number => scaleOf(ratio * PIXEL_METRES);

/** Closer than a rule can tell apart. */
export const isSameRatio = (a: number, b: number): boolean => Math.abs(a / b - 1) < 1e-4;

/** The closest round scale that shows at least as much ground. */
export const roundRatioFrom = (tightest: number, units: format.Units): number =>
  ROUND_RATIOS[units].find((ratio) => ratio >= tightest) ?? tightest;

/** Such as `1:2,500`, or `1 in = 200 ft (1:2,400)`. A ratio that is not round is never passed off as one. */
export function scaleName(ratio: number, units: format.Units): string {
  const round = ROUND_RATIOS[units].find((other) => isSameRatio(other, ratio));
  const fraction = `1:${format.number(round ?? Number(ratio.toPrecision(4)), 1)}`;
  if (units === "metric" || round === undefined) return fraction;
  const ground =
    round < INCHES_IN_A_MILE
      ? `${format.number(round / INCHES_IN_A_FOOT)} ft`
      : `${format.number(round / INCHES_IN_A_MILE, 1)} mi`;
  return `1 in = ${ground} (${fraction})`;
}
