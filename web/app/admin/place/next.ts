// The way through the frames that are still rough. An address's `n` is its scene's place in their list.

import { goTo, type Page } from "../page";
import { readScenes } from "../server/catalog";

/** Gives false if there is no other. Past the last, it begins again with any that were skipped. */
export async function goToNextRough(current: string, { query, signal }: Page): Promise<boolean> {
  const place = Math.max(Math.trunc(Number(query.get("n"))) || 0, 0);
  for (const offset of [place, 0]) {
    // The current scene is the first of these if it is still rough. If it is not, the next has moved up into its place.
    const { scenes } = await readScenes({ placed: "rough", offset, limit: 2 }, signal);
    const step = scenes.findIndex(({ id }) => id !== current);
    if (step < 0) continue;
    goTo("place", { scene: scenes[step]?.id, n: offset + step });
    return true;
  }
  return false;
}
