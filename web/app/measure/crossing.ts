// Whether the shape can be measured. It is apart from `shape.ts` so that the first view needs no geodesy.

import type { LonLat } from "../core/bounds";
import { crossingOf } from "./geodesy";
import { type DrawnShape, isClosed } from "./shape";

/** Where an area's outline crosses itself. A line may do so freely. */
export const crossing = (drawn: DrawnShape): LonLat | undefined =>
  isClosed(drawn) ? crossingOf(drawn.corners) : undefined;

export const isMeasurable = (drawn: DrawnShape): boolean => drawn.stage === "finished" && !crossing(drawn);
