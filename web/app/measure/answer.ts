// Asks the server about the ground under the finished shape, and keeps the answer up to date.

import type { Bounds } from "../core/bounds";
import type { Profiles, Statistics, Timeline, Volumes } from "../core/replies";
import { exists, label } from "../core/selection";
import { ask, NO_CONTENT, type Query, reasonOf } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision } from "../core/state";
import { selectionsShown } from "../core/surfaces";
import { boundsAround } from "./geodesy";
import { geoJson } from "./geojson";
import {
  baseText,
  chosenBase,
  chosenProfiles,
  chosenSurface,
  type ProfileQuestion,
  type Question,
  questionFor,
  type StatisticsQuestion,
  type VolumeQuestion,
} from "./question";
import { isMeasurable } from "./crossing";
import { type DrawnShape, shape } from "./shape";

/** Gives a line that runs due north or east a box with some width. */
const BOX_MARGIN_DEGREES = 1e-7;

export interface VolumeAnswer extends VolumeQuestion {
  reply: Volumes;
}

export interface StatisticsAnswer extends StatisticsQuestion {
  reply: Statistics;
}

export interface ProfileAnswer extends ProfileQuestion {
  reply: Profiles;
}

/** Figures come with their question, so that they are never shown under another's dates. */
export type Figures = VolumeAnswer | StatisticsAnswer | ProfileAnswer;
export type Answer = Figures | { kind: "refusal"; reason: string };

/** The themes and vintages that there are around the shape. */
export const underShape = new Signal<Timeline[]>([]);
export const question = new Signal<Question | null>(null);
/** Null while there is no finished shape. While `isWaiting`, it is the answer to the question before. */
export const answer = new Signal<Answer | null>(null);
export const isWaiting = new Signal(false);

/** All of a question but its shape, for the route that is named as its kind is. */
export function queryOf(asked: Question): Query {
  if (asked.kind === "profile") return { theme: asked.surveys.join(",") };
  return { theme: asked.surface, base: asked.kind === "volume" ? baseText(asked.base) : undefined };
}

const refusal = (reason: string): Answer => ({ kind: "refusal", reason });

function noData(asked: Question): Answer {
  if (asked.kind === "profile") return refusal("None of these dates has data along this line.");
  if (asked.kind === "volume" && asked.base.method === "layer") {
    return refusal(`No part of this area has heights in both ${label(asked.surface)} and ${label(asked.base.survey)}.`);
  }
  return refusal(`${label(asked.surface)} has no data in this area.`);
}

function surveysIn(asked: Question): string[] {
  if (asked.kind === "profile") return asked.surveys;
  return asked.kind === "volume" && asked.base.method === "layer"
    ? [asked.surface, asked.base.survey]
    : [asked.surface];
}

async function answerTo(asked: Question, signal: AbortSignal): Promise<Answer> {
  const missing = surveysIn(asked).find((survey) => !exists(survey));
  if (missing !== undefined) return refusal(`“${missing}” is not on this server. Choose another survey.`);

  const query = { ...queryOf(asked), empty: NO_CONTENT };
  const kind = asked.kind === "profile" ? "line" : "area";
  // The server's warnings call the shape by this name.
  const posted = geoJson(kind, asked.corners, `this ${kind}`);
  switch (asked.kind) {
    case "volume": {
      const { base, surface } = asked;
      if (base.method === "level" && base.metres === null) return refusal("Type the height of the level.");
      if (base.method === "layer" && base.survey === surface) return refusal("The base is the surface itself.");
      const reply = await ask("volume", query, signal, posted);
      return reply ? { ...asked, reply } : noData(asked);
    }
    case "statistics": {
      const reply = await ask("statistics", query, signal, posted);
      return reply ? { ...asked, reply } : noData(asked);
    }
    case "profile": {
      const reply = await ask("profile", query, signal, posted);
      return reply ? { ...asked, reply } : noData(asked);
    }
  }
}

function boxAround({ corners }: DrawnShape): Bounds {
  const [west, south, east, north] = boundsAround(corners);
  return [west, south, Math.min(east + BOX_MARGIN_DEGREES, 180), Math.min(north + BOX_MARGIN_DEGREES, 90)];
}

export function followShape(): void {
  /** The question that `answer` holds figures for, with the warehouse's revision. */
  let answered = "";

  function settle(result: Answer | null, key = ""): void {
    answered = key;
    answer.set(result);
    isWaiting.set(false);
  }

  async function measure(signal: AbortSignal): Promise<void> {
    const drawn = shape.value;
    if (!isMeasurable(drawn)) {
      question.set(null);
      return settle(null);
    }
    isWaiting.set(true);
    underShape.set((await ask("vintages", { bbox: boxAround(drawn) }, signal)).themes);
    const asked = questionFor(drawn, underShape.value);
    question.set(asked);
    if (!asked) {
      const what = drawn.kind === "area" ? "volume" : "profile";
      return settle(refusal(`No heights are loaded here, so there is no ${what}.`));
    }
    const key = JSON.stringify([asked, revision.value]);
    settle(key === answered ? answer.value : await answerTo(asked, signal), key);
  }

  const run = latestOnly((error) => settle(refusal(reasonOf(error))));
  watch([shape, chosenSurface, chosenBase, chosenProfiles, selectionsShown, revision], () => run(measure));
}
