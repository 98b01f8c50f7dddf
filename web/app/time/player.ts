// Plays the dates in view. Each is drawn unseen first, and is shown only once all of its tiles have come.

import { pause } from "../core/pause";
import { base, showAsBase, themeName } from "../core/selection";
import { latestOnly, watch } from "../core/signal";
import { inView, layers, swipe, timelineMotion } from "../core/state";
import { complain } from "../core/toast";
import { prefersReducedMotion } from "../map/cross-fade";
import { preload } from "../map/imagery";
import { whollyDrawn } from "../map/loading";
import { canPlay } from "./play-controls";
import { currentStep, msPerDate, stepSelections } from "./steps";

const REDUCED_MOTION_MS = 2000;

function stop(): void {
  if (timelineMotion.value === "playing") timelineMotion.set("still");
}

/** Undefined after the newest, and while the map shows Latest. */
function nextStep(): string | undefined {
  const steps = stepSelections();
  const at = steps.indexOf(`${themeName(base())}@${currentStep() ?? ""}`);
  return at < 0 ? undefined : steps[at + 1];
}

/** The last date's picture is held over the map until that is drawn, which must not wait for the next date's tiles. */
async function prepare(selection: string, signal: AbortSignal): Promise<void> {
  await whollyDrawn();
  signal.throwIfAborted();
  await preload(selection, signal);
}

export function startPlayer(): void {
  /** What the player last put on the map. Anything else there is the user's choice, which stops it. */
  let shown = base();

  async function play(signal: AbortSignal): Promise<void> {
    shown = base();
    let holdMs = 0;
    let next = nextStep() ?? stepSelections()[0];
    while (next !== undefined) {
      await Promise.all([prepare(next, signal), pause(holdMs)]);
      signal.throwIfAborted();
      shown = next;
      showAsBase(next);

      // For those who want less motion it plays slowly, and only once.
      const steps = stepSelections();
      holdMs = prefersReducedMotion() ? REDUCED_MOTION_MS : msPerDate(steps.length);
      next = nextStep() ?? (prefersReducedMotion() ? undefined : steps[0]);
    }
    stop();
  }

  const run = latestOnly(complain);
  watch([timelineMotion], () =>
    run(async (signal) => {
      if (timelineMotion.value === "playing") await play(signal);
    }),
  );
  watch([layers, swipe, inView], () => {
    if (base() !== shown || !canPlay()) stop();
  });
  addEventListener("popstate", stop);
}
