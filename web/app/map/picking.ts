// Picking a point: by click or tap, or with Enter on the cross-hair that the map shows to keyboard users.

import type { Coordinate } from "ol/coordinate";
import { part } from "../core/dom";
import { map } from "./map";

/** `singleclick` waits to be sure that no double click follows; `click` answers at once. */
export function onPick(event: "click" | "singleclick", pick: (coordinate: Coordinate) => void): void {
  map.on(event, ({ coordinate }) => pick(coordinate));
  part("map").addEventListener("keydown", ({ key, target, currentTarget }) => {
    const center = map.getView().getCenter();
    if (key === "Enter" && target === currentTarget && center) pick(center);
  });
}
