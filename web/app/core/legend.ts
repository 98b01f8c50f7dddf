import { part } from "./dom";

/**
 * Adds an entry to the legend, which floats over the map and is part of the printed sheet.
 * Its owner keeps it up to date, and sets `hidden` while it has nothing to explain. Its controls are not printed.
 */
export function addToLegend(entry: HTMLElement): void {
  part("legend").append(entry);
}
