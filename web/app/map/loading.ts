import { part } from "../core/dom";
import { map } from "./map";

/** Marks the map as busy until all its tiles are drawn, for screen readers and for the progress line along its top. */
export function announceLoading(): void {
  map.on(["movestart", "loadstart"], () => (part("map").ariaBusy = "true"));
  map.on("rendercomplete", () => (part("map").ariaBusy = "false"));
}

/** Resolves once every tile that the map now needs has come or failed, and is drawn. */
export function whollyDrawn(): Promise<void> {
  return new Promise((resolve) => {
    // Until the next frame, the map may still report on the one before.
    map.once("postrender", () => map.once("rendercomplete", () => resolve()));
    map.render();
  });
}
