// The control points that are being marked, and the server's fit to them.

import type { LonLat } from "../../core/bounds";
import { reasonOf } from "../../core/server";
import { type ControlPoint, type Fitted, type MarkedPoints, type Trial, tryPoints } from "../server/scans";
import type { Pixel } from "./scan";

export const MIN_POINTS = 2;

/** A point that is marked on one side only. */
export type Half = { pixel: Pixel; ground?: undefined } | { pixel?: undefined; ground: LonLat };

export class Draft {
  points: ControlPoint[];
  half: Half | undefined;
  /** Undefined for the one that suits the points best. */
  model: string | undefined;
  /** The latest. While points are dragged, it is for where they were a moment ago. */
  trial: Trial | undefined;
  readonly #id: string;
  readonly #signal: AbortSignal;
  readonly #onChange: () => void;
  #saved: string;
  /** What `trial` is for. */
  #tried = "";
  #isTrying = false;

  constructor(id: string, { points, model }: MarkedPoints, signal: AbortSignal, onChange: () => void) {
    this.#id = id;
    this.#signal = signal;
    this.#onChange = onChange;
    this.points = points;
    this.model = model;
    this.#saved = this.#text();
    void this.#catchUp();
  }

  isSaved(): boolean {
    return this.#text() === this.#saved;
  }

  /** The fit to just the points that there are now, if they have one. */
  fitted(): Fitted | undefined {
    return this.trial?.outcome === "fitted" && this.#tried === this.#text() ? this.trial : undefined;
  }

  /** Gives what to call once these very points have been saved. */
  saving(): () => void {
    const text = this.#text();
    return () => {
      this.#saved = text;
      this.#onChange();
    };
  }

  /** Completes the point that waits for this side, or else begins one. */
  mark(side: Half): void {
    const { pixel, ground } = { ...this.half, ...side };
    this.half = pixel && ground ? undefined : side;
    if (pixel && ground) this.points = [...this.points, { pixel, ground }];
    this.#changed();
  }

  /** The half has the index after the last point's. */
  move(index: number, side: Half): void {
    const point = this.points[index];
    if (point)
      this.points = this.points.with(index, { pixel: side.pixel ?? point.pixel, ground: side.ground ?? point.ground });
    else this.half = side;
    this.#changed();
  }

  remove(index: number): void {
    if (index === this.points.length) this.half = undefined;
    this.points = this.points.toSpliced(index, 1);
    this.#changed();
  }

  clear(): void {
    this.points = [];
    this.half = undefined;
    this.chooseModel(undefined);
  }

  chooseModel(model: string | undefined): void {
    this.model = model;
    this.#changed();
  }

  #marked(): MarkedPoints {
    return { points: this.points, model: this.model };
  }

  #text(): string {
    return JSON.stringify(this.#marked());
  }

  #changed(): void {
    void this.#catchUp();
    this.#onChange();
  }

  /** One trial runs at a time, so a drag is followed as fast as the server can answer. */
  async #catchUp(): Promise<void> {
    if (this.#isTrying) return;
    this.#isTrying = true;
    while (this.#tried !== this.#text() && !this.#signal.aborted) {
      const text = this.#text();
      this.trial = await this.#try();
      this.#tried = text;
      this.#onChange();
    }
    this.#isTrying = false;
  }

  async #try(): Promise<Trial | undefined> {
    if (this.points.length < MIN_POINTS) return undefined;
    return tryPoints(this.#id, this.#marked(), this.#signal).catch((error: unknown): Trial => ({
      outcome: "refused",
      cause: reasonOf(error),
    }));
  }
}
