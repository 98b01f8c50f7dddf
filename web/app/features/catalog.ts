// Follows the warehouse, so that a load shows without reloading the page, and says when the server is down.

import { part } from "../core/dom";
import { exists } from "../core/selection";
import { ask, isTemporary, poll, reasonOf, timeLimit, UnknownTokenError } from "../core/server";
import { latestOnly, retryUnanswered, watch } from "../core/signal";
import { refreshSite } from "../core/site";
import {
  areas,
  camera,
  revision,
  inView,
  isSignedIn,
  isTokenRefused,
  layers,
  opening,
  swipe,
  themes,
} from "../core/state";
import { complain } from "../core/toast";
import { viewBounds } from "../map/map";
import { openOnImagery } from "./opening";

const POLL_SECONDS = 2;
/** On a slow link, the poll may wait behind a screenful of tiles. */
const MAX_WAIT_SECONDS = 20;

/** Calls `onFirst` once the warehouse's contents are known. */
export function followCatalog(onFirst: () => void): void {
  let isFirst = true;

  async function refresh(): Promise<void> {
    const reply = await ask("themes", {}, timeLimit(MAX_WAIT_SECONDS));
    isSignedIn.set(reply.signed_in ?? false);
    opening.set(reply.opening ?? null);
    if (!isFirst && reply.revision === revision.value) return;
    const [found] = await Promise.all([ask("areas"), refreshSite()]);
    areas.set(found.areas);
    themes.set(reply.themes);
    revision.set(reply.revision);
    if (isFirst) {
      isFirst = false;
      return onFirst();
    }
    layers.set(layers.value.filter((layer) => exists(layer.selection)));
    if (swipe.value && !exists(swipe.value.selection)) swipe.set(null);
    if (layers.value.length === 0) openOnImagery();
  }

  const banner = part("offline");
  poll(POLL_SECONDS, async () => {
    let message = "";
    try {
      await refresh();
      isTokenRefused.set(false);
      retryUnanswered();
    } catch (error) {
      if (error instanceof UnknownTokenError) isTokenRefused.set(true);
      else message = isTemporary(error) ? `${reasonOf(error)} Trying again…` : reasonOf(error);
    }
    if (banner.textContent !== message) banner.textContent = message;
  });
}

export function followVintagesInView(): void {
  // The last view's dates would be wrong for this one.
  const run = latestOnly((error) => {
    inView.set(null);
    complain(error);
  });
  watch([camera, revision], () =>
    run(async (signal) => inView.set((await ask("vintages", { bbox: viewBounds() }, signal)).themes)),
  );
}
