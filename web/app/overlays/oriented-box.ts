// The box round a polygon that lies along its longest side, which for a parcel is nearly the parcel.

import type { Part } from "./source-tiles";

export interface OrientedBox {
  /** Of its length, anticlockwise from east, and between -90° and 90°. In radians. */
  angle: number;
  length: number;
  breadth: number;
}

function angleOfLongestSide(parts: Part[]): number {
  let longest = { length: 0, angle: 0 };
  for (const { coordinates, ends } of parts) {
    const starts = new Set(ends);
    for (let at = 2; at < coordinates.length; at += 2) {
      if (starts.has(at)) continue;
      const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = coordinates.slice(at - 2, at + 2);
      const length = Math.hypot(x1 - x0, y1 - y0);
      if (length > longest.length) longest = { length, angle: Math.atan((y1 - y0) / (x1 - x0)) };
    }
  }
  return longest.angle;
}

function widthAlong(parts: Part[], angle: number): number {
  let least = Infinity;
  let greatest = -Infinity;
  for (const { coordinates } of parts) {
    for (let at = 0; at < coordinates.length; at += 2) {
      const along = (coordinates[at] ?? 0) * Math.cos(angle) + (coordinates[at + 1] ?? 0) * Math.sin(angle);
      least = Math.min(least, along);
      greatest = Math.max(greatest, along);
    }
  }
  return greatest - least;
}

/** `parts` are those of one polygon. Undefined if none of its sides is among them. */
export function orientedBox(parts: Part[]): OrientedBox | undefined {
  const angle = angleOfLongestSide(parts);
  const across = angle > 0 ? angle - Math.PI / 2 : angle + Math.PI / 2;
  const along = widthAlong(parts, angle);
  const athwart = widthAlong(parts, across);
  if (!Number.isFinite(along)) return undefined;
  return along >= athwart
    ? { angle, length: along, breadth: athwart }
    : { angle: across, length: athwart, breadth: along };
}
