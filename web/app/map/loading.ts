import { part } from "../core/dom";
import { map } from "./map";

/** Marks the map as busy until all its tiles are drawn, for screen readers and for the progress line along its top. */
export function announceLoading(): void {
  map.on(["movestart", "loadstart"], () => (part("map").ariaBusy = "true"));
  map.on("rendercomplete", () => (part("map").ariaBusy = "false"));
}
