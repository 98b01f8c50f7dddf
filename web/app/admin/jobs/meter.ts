// A progress bar under a line of words, with a button that stops the work.

import { button, div, el, span } from "../../core/dom";
import { count } from "../../core/format";
import "./jobs.css";

const MINUTE_SECONDS = 60;
const HOUR_SECONDS = 3600;

/** As exact as an estimate deserves. */
export function duration(seconds: number): string {
  if (seconds < 10) return count(Math.max(Math.round(seconds), 1), "second");
  if (seconds < 55) return count(5 * Math.round(seconds / 5), "second");
  if (seconds < 1.5 * HOUR_SECONDS) return count(Math.round(seconds / MINUTE_SECONDS), "minute");
  return count(Math.round(seconds / HOUR_SECONDS), "hour");
}

export const timeLeft = (seconds: number | null | undefined): string | false =>
  typeof seconds === "number" && Number.isFinite(seconds) && `about ${duration(seconds)} left`;

export class Meter {
  readonly element: HTMLElement;
  readonly stop: HTMLButtonElement;
  /** Only this is announced, since the figures change many times a second. */
  readonly #step = el("span", { className: "name", role: "status" });
  readonly #figures = span("detail");
  readonly #bar: HTMLProgressElement;

  constructor(label: string, stopLabel: string, onStop: () => void) {
    this.#bar = el("progress", { ariaLabel: label, max: 1 });
    this.stop = button(stopLabel, onStop);
    this.element = div("meter", div("meter-words", this.#step, this.#figures), this.#bar, this.stop);
  }

  /** Without a fraction, the bar shows only that work goes on. */
  show(step: string, figures = "", fraction?: number): void {
    if (this.#step.textContent !== step) this.#step.textContent = step;
    this.#figures.textContent = figures;
    if (fraction === undefined) this.#bar.removeAttribute("value");
    else this.#bar.value = fraction;
  }
}
