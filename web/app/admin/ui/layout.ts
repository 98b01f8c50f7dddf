// The pieces that pages are laid out with.

import type { IconNode } from "lucide";
import { type Child, div, el, icon, span, withCode } from "../../core/dom";

export type Tone = "good" | "bad" | "unknown";

export const section = (title: string, ...children: Child[]): HTMLElement =>
  el("section", { ariaLabel: title }, el("h2", {}, title), ...children);

/** Side by side, as far as they fit. */
export const row = (...children: Child[]): HTMLElement => div("row", ...children);

/** Stands where a list would be, and says how to fill it. */
export const empty = (shape: IconNode, title: string, ...children: Child[]): HTMLElement =>
  div("empty", icon(shape), el("p", { className: "name" }, title), ...children);

export const problem = (text: string): HTMLElement =>
  el("p", { className: "problem", role: "alert" }, ...withCode(text));

export const verdict = (tone: Tone, text: string): HTMLElement => span(`verdict ${tone}`, text);

/** In the browser's own time zone. */
export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const when = (time: string): HTMLTimeElement => el("time", { dateTime: time }, moment(time));
