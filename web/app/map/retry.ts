import type OlMap from "ol/Map";
import TileState from "ol/TileState";
import type ImageTile from "ol/source/ImageTile";

const RETRY_MS = 3000;

let failedTiles = 0;

export const hasFailedTiles = (): boolean => failedTiles > 0;

/** Makes a source ask again for each tile that failed, for as long as it is on screen. */
export function withRetries(source: ImageTile, map: OlMap): ImageTile {
  source.on("tileloaderror", ({ tile }) => {
    failedTiles += 1;
    setTimeout(() => {
      failedTiles -= 1;
      if (tile.getState() !== TileState.ERROR) return;
      tile.setState(TileState.IDLE);
      map.render();
    }, RETRY_MS);
  });
  return source;
}
