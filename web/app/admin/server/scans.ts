// A scan's own pixels and control points, and trial fits of others.

import type { components } from "../../../generated/api";
import { adminUrl, read, send } from "./call";

type Schemas = components["schemas"];

export type ScanPlacement = Schemas["ScanPlacement"];
export type ControlPoint = Schemas["ControlPoint"];
export type MarkedPoints = Schemas["MarkedPoints"];
export type Lattice = Schemas["Lattice"];
export type Trial = Schemas["Trial"];
export type Fitted = Extract<Trial, { outcome: "fitted" }>;

export const readPlacement = (id: string, signal: AbortSignal): Promise<ScanPlacement> =>
  read(`scans/${id}`, {}, signal);

export const tryPoints = (id: string, marked: MarkedPoints, signal: AbortSignal): Promise<Trial> =>
  send("POST", `scans/${id}/fit`, marked, signal);

/** `level` is the number of times that the picture is halved. */
export const pixelsUrl = (id: string, level: number, column: number, row: number): string =>
  adminUrl(`scans/${id}/pixels/${level}/${column}/${row}`);
