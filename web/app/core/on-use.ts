// Loading on use. The first view fetches only what draws it; `main.ts` imports the rest through this module.

import { button, el, part } from "./dom";
import { messageOf, request, url } from "./server";
import { type Signal, watch } from "./signal";
import { toast } from "./toast";

/** Browsers may remember a failed import until the page is loaded again, and an upgraded server has other files. */
async function reloadIfServed(): Promise<void> {
  await request(url(""));
  location.reload();
}

const reload = button("Reload", () => void reloadIfServed().catch((error: unknown) => toast(messageOf(error))));
const failure = el("p", { id: "unloaded", role: "alert" }, "Part of the map did not load. Your view is kept.", reload);

/**
 * Makes a function that runs `load` the first time that it is called, and always gives that run's result.
 * If `load` fails, the page offers to reload, the result is undefined, and the next call tries again.
 */
export function onUse<T>(load: () => Promise<T>): () => Promise<T | undefined> {
  let loading: Promise<T | undefined> | undefined;
  const attempt = async (): Promise<T | undefined> => {
    try {
      const loaded = await load();
      failure.remove();
      return loaded;
    } catch (error) {
      console.error(error);
      loading = undefined;
      part("messages").prepend(failure);
      return undefined;
    }
  };
  return () => (loading ??= attempt());
}

/** Runs `start` once, as soon as `isWanted` holds. That is asked now, and whenever one of the signals changes. */
export function startWhen(
  signals: Pick<Signal<unknown>, "listen">[],
  isWanted: () => boolean,
  start: () => Promise<unknown>,
): void {
  const started = onUse(start);
  watch(signals, () => {
    if (isWanted()) void started();
  });
}
