// The profile's chart in the panel. A pointer on the chart is shown on the ground, and one on the line in the chart.

import type { Pixel } from "ol/pixel";
import { clamp, type LonLat } from "../core/bounds";
import { div, el, fill, span } from "../core/dom";
import * as format from "../core/format";
import { Signal, watch } from "../core/signal";
import { panel, units } from "../core/state";
import { toast } from "../core/toast";
import { map } from "../map/map";
import { mark } from "../map/marker";
import { answer, type ProfileAnswer, question, underShape } from "./answer";
import { type Chart, chart } from "./chart";
import { isEditing } from "./editing";
import { pixelOf } from "../map/pixel";
import { pixelsApart } from "./handles";
import { lineOf, penOf, plotOf, surveyLabel, swatch } from "./profile";
import { quantityOf } from "./quantity";
import { chosenProfiles, comparableTo, MAX_PROFILES, type ProfileQuestion } from "./question";

/** A pointer this near the line is on it. */
const REACH_PIXELS = 28;
/** An arrow key moves the cursor by this share of the line. */
const KEY_STEP = 0.01;

/** The index of the sample under the pointer. */
const cursor = new Signal<number | null>(null);

const profiles = (): ProfileAnswer | undefined => (answer.value?.kind === "profile" ? answer.value : undefined);

function line(): ReturnType<typeof lineOf> {
  const now = profiles();
  return now && lineOf(now);
}

const samplePoints = (): LonLat[] => (line()?.points ?? []) as LonLat[];

const indexOfLeast = (numbers: number[]): number => numbers.indexOf(Math.min(...numbers));

function sampleNear(pixel: Pixel): number | null {
  const away = samplePoints().map((point) => pixelsApart(pixelOf(point), pixel));
  return Math.min(...away) <= REACH_PIXELS ? indexOfLeast(away) : null;
}

function followOnGround(): void {
  const point = new Signal<LonLat | null>(null);
  mark(div("on-profile"), point, (where) => where);
  watch([cursor], () => point.set(samplePoints()[cursor.value ?? -1] ?? null));
  watch([answer, panel], () => cursor.set(null));
  const follow = ({ pixel, dragging }: { pixel: Pixel; dragging: boolean }): void => {
    if (isEditing()) cursor.set(dragging ? null : sampleNear(pixel));
  };
  map.on("pointermove", follow);
  map.on("click", follow);
}

function stepCursor(event: KeyboardEvent): void {
  const last = (line()?.distances_m.length ?? 1) - 1;
  const step = Math.ceil(last * KEY_STEP);
  const now = cursor.value ?? 0;
  const next = { ArrowLeft: now - step, ArrowRight: now + step, Home: 0, End: last }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  cursor.set(clamp(next, 0, last));
}

function valueText(survey: string): string {
  const index = profiles()?.surveys.indexOf(survey) ?? -1;
  const values = line()?.layers[index]?.values;
  if (!values) return "";
  if (cursor.value === null) return values.every((value) => value === null) ? "No data" : "";
  const value = values[cursor.value];
  return typeof value === "number" ? quantityOf(survey).text(value) : "No data";
}

function distanceText(): string {
  const metres = line()?.distances_m[cursor.value ?? -1];
  return metres === undefined ? "" : `At ${format.distance(metres, units.value)}`;
}

function interactiveChart(): HTMLElement {
  const holder = el("div", { className: "plot", tabIndex: 0, role: "slider", ariaLabel: "Place along the profile" });
  const where = span("where");
  const width = new Signal(0);
  new ResizeObserver(() => width.set(holder.clientWidth)).observe(holder);
  let drawn: Chart | undefined;
  let distances: number[] = [];

  watch([answer, units, width], () => {
    const now = profiles();
    holder.hidden = !now;
    if (!now || width.value === 0) return;
    const plot = plotOf(now);
    distances = plot.distances;
    drawn = chart(plot, width.value, holder.clientHeight);
    fill(holder, drawn.element, where);
  });
  watch([cursor, answer, units, width], () => {
    drawn?.showSample(cursor.value);
    where.textContent = distanceText();
    const readings = (profiles()?.surveys ?? []).map((survey) => `${survey} ${valueText(survey)}`);
    holder.ariaValueNow = String(Math.round((100 * (cursor.value ?? 0)) / Math.max(distances.length - 1, 1)));
    holder.ariaValueText = cursor.value === null ? null : [distanceText(), ...readings].join(", ");
  });

  const follow = ({ clientX }: PointerEvent): void => {
    const wanted = drawn?.distanceAt(clientX - holder.getBoundingClientRect().left) ?? 0;
    cursor.set(indexOfLeast(distances.map((distance) => Math.abs(distance - wanted))));
  };
  holder.onpointerdown = follow;
  holder.onpointermove = follow;
  // A finger leaves as it lifts, which is just when the figures under it can be read.
  holder.onpointerleave = ({ pointerType }) => {
    if (pointerType === "mouse") cursor.set(null);
  };
  holder.onkeydown = stepCursor;
  return holder;
}

function dateBox(survey: string, { surveys }: ProfileQuestion): HTMLInputElement {
  const box = el("input", { type: "checkbox", name: survey, checked: surveys.includes(survey) });
  box.onchange = () => {
    const wanted = box.checked ? [...surveys, survey] : surveys.filter((other) => other !== survey);
    if (wanted.length > 0 && wanted.length <= MAX_PROFILES) return chosenProfiles.set(wanted);
    box.checked = !box.checked;
    toast(`The chart shows from 1 to ${MAX_PROFILES} dates.`);
  };
  return box;
}

/** The chart's key. It chooses the dates, and reads each at the cursor. */
function dateList(): HTMLElement {
  const holder = el("div", { className: "profile-dates", role: "group", ariaLabel: "Dates in the profile" });
  const readouts = new Map<string, HTMLElement>();

  watch([question, underShape, answer], () => {
    const asked = question.value;
    readouts.clear();
    if (asked?.kind !== "profile") return fill(holder);
    const offered = [...new Set([...comparableTo(asked.surface, underShape.value), ...asked.surveys])];
    const entries = offered.map((survey) => {
      const readout = el("span", { className: "value", ariaHidden: "true" });
      readouts.set(survey, readout);
      const pen = penOf(profiles()?.surveys.indexOf(survey) ?? -1);
      return el("label", {}, dateBox(survey, asked), swatch(pen), span("", surveyLabel(survey, offered)), readout);
    });
    fill(holder, ...entries);
  });
  watch([question, underShape, answer, cursor, units], () => {
    for (const [survey, readout] of readouts) readout.textContent = valueText(survey);
  });
  return holder;
}

export function profileView(): HTMLElement {
  followOnGround();
  return div("profile", interactiveChart(), dateList());
}
