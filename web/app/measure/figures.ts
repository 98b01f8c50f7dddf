// An area's figures, as the panel and the printed sheet both show them.

import { type Child, div, el, note, span } from "../core/dom";
import * as format from "../core/format";
import type { MeasuredArea } from "../core/replies";
import { units } from "../core/state";
import type { StatisticsAnswer, VolumeAnswer } from "./answer";
import { svg } from "./chart";
import { quantityOf } from "./quantity";

export type Row = [label: string, value: string];

export function rows(entries: (Row | false)[]): HTMLElement {
  const present = entries.filter((entry) => entry !== false);
  const cells = present.flatMap(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]);
  return el("dl", { className: "rows" }, ...cells);
}

const tile = (className: string, label: string, value: string): HTMLElement =>
  div(className, el("dt", {}, label), el("dd", {}, value));

export const warning = (...children: Child[]): HTMLElement => el("p", { className: "warning" }, ...children);

/** A share is never rounded to none or all. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return "under 0.1%";
  if (share < 1 && share > 0.999) return "over 99.9%";
  return `${format.number(share * 100, 1)}%`;
}

function noDataRow({ no_data_share, area_m2, measured_m2 }: MeasuredArea): Row {
  if (no_data_share === 0) return ["No data", "None"];
  const missing = area_m2 - measured_m2;
  return ["No data", `${percent(missing / area_m2)} (${format.area(missing, units.value)}), left out`];
}

function volumeDecimals(largest: number): number {
  if (largest < 10) return 2;
  return largest < 1000 ? 1 : 0;
}

/** Rounded up, so that an uncertainty is never understated. */
const twoFigures = (value: number): string =>
  value.toLocaleString("en-US", { maximumSignificantDigits: 2, roundingMode: "ceil" });

export function volumeFigures({ reply, surface }: VolumeAnswer): Child[] {
  const { symbol, cubicMetres } = format.volumeUnit(units.value);
  const decimals = volumeDecimals(Math.max(reply.cut_m3, reply.fill_m3) / cubicMetres);
  const volume = (m3: number, sign?: "exceptZero"): string =>
    `${format.fixed(m3 / cubicMetres, decimals, sign)} ${symbol}`;
  const uncertainty = reply.uncertainty_m3;
  const level = reply.polygons[0]?.base_level_m;
  const height = quantityOf(surface).text;
  return [
    el(
      "dl",
      { className: "tiles" },
      tile("cut", "Cut", volume(reply.cut_m3)),
      tile("fill", "Fill", volume(reply.fill_m3)),
      tile("net", "Net", volume(reply.net_m3, "exceptZero")),
    ),
    rows([
      [
        "Uncertainty of net",
        uncertainty === null ? "Not estimated" : `± ${twoFigures(uncertainty / cubicMetres)} ${symbol} (95%)`,
      ],
      ["Mean height above base", height(reply.net_m3 / reply.measured_m2)],
      typeof level === "number" && ["Base level", height(level)],
      noDataRow(reply),
    ]),
    uncertainty !== null && Math.abs(reply.net_m3) < uncertainty && note("The net is smaller than its uncertainty."),
  ];
}

function histogram(shares: number[], low: string, high: string): HTMLElement {
  const tallest = Math.max(...shares);
  const bars = shares.map((share, index) =>
    svg("rect", { x: index + 0.05, y: tallest - share, width: 0.9, height: share }),
  );
  const frame = { viewBox: `0 0 ${shares.length} ${tallest}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return div("histogram", svg("svg", frame, ...bars), span("detail", low), span("detail", high));
}

export function statisticsFigures({ reply, surface }: StatisticsAnswer): Child[] {
  const [polygon] = reply.polygons;
  if (!polygon?.summary) return [];
  const { text } = quantityOf(surface);
  const { summary } = polygon;
  return [
    el(
      "dl",
      { className: "tiles" },
      tile("", "Least", text(summary.min)),
      tile("net", "Mean", text(summary.mean)),
      tile("", "Greatest", text(summary.max)),
    ),
    histogram(summary.histogram, text(summary.min), text(summary.max)),
    rows([
      ["Median", text(summary.median)],
      ["Standard deviation", text(summary.standard_deviation)],
      ["Middle half", `${text(summary.p25)} to ${text(summary.p75)}`],
      ["5th to 95th percentile", `${text(summary.p5)} to ${text(summary.p95)}`],
      noDataRow(polygon),
    ]),
  ];
}
