// The line or area that is drawn on the map, and the edits that can be made to it.

import type { LonLat } from "../core/bounds";
import { Signal } from "../core/signal";
import { toast } from "../core/toast";

/** With this many, a link is about 5,000 characters long. */
export const MAX_CORNERS = 200;
export const MAX_NAME_CHARACTERS = 80;
/** About a millimetre. Corners are rounded as they are placed, so that a link gives the very same figures. */
const DEGREE_DECIMALS = 8;

export type ShapeKind = "line" | "area";

export interface DrawnShape {
  kind: ShapeKind;
  corners: LonLat[];
  /** While it is being drawn, each pick adds a corner. Once it is finished, the ground under it is measured. */
  stage: "drawing" | "finished";
}

export const shape = new Signal<DrawnShape>({ kind: "line", corners: [], stage: "drawing" });
export const shapeName = new Signal("");
/** The index of the corner that was picked, to be removed. */
export const selectedCorner = new Signal<number | null>(null);
/** The shape before each edit, oldest first. */
const earlier: { shape: DrawnShape; name: string }[] = [];

export const fewestCorners = (kind: ShapeKind): number => (kind === "area" ? 3 : 2);

export const hasEnoughCorners = ({ kind, corners }: DrawnShape): boolean => corners.length >= fewestCorners(kind);

export const isClosed = (drawn: DrawnShape): boolean => drawn.kind === "area" && hasEnoughCorners(drawn);

export const rounded = ([lon, lat]: LonLat): LonLat => [
  Number(lon.toFixed(DEGREE_DECIMALS)),
  Number(lat.toFixed(DEGREE_DECIMALS)),
];

/** Makes one step that can be undone. A shape that is left with too few corners goes back to being drawn. */
export function edit(change: Partial<DrawnShape>): void {
  const next = { ...shape.value, ...change };
  if (next.corners.length > MAX_CORNERS) {
    return toast(`A shape on the map has at most ${MAX_CORNERS} corners.`);
  }
  earlier.push({ shape: shape.value, name: shapeName.value });
  selectedCorner.set(null);
  shape.set({ ...next, stage: hasEnoughCorners(next) ? next.stage : "drawing" });
}

export function removeSelectedCorner(): void {
  if (selectedCorner.value !== null) edit({ corners: shape.value.corners.toSpliced(selectedCorner.value, 1) });
}

export function clear(): void {
  edit({ corners: [] });
  shapeName.set("");
}

export const canUndo = (): boolean => earlier.length > 0;

export function undo(): void {
  const step = earlier.pop();
  if (!step) return;
  const wasCleared = shape.value.corners.length === 0;
  if (wasCleared) shapeName.set(step.name);
  selectedCorner.set(null);
  shape.set(step.shape);
}
