// The buttons that play the dates in view and save them as an animation. What they start is loaded on use.

import { Film, Pause, Play } from "lucide";
import { fill, icon, iconButton } from "../core/dom";
import { onUse } from "../core/on-use";
import { base, datesCompared, sceneId } from "../core/selection";
import { watch } from "../core/signal";
import { inView, layers, swipe, timelineMotion } from "../core/state";
import { stepSelections } from "./steps";

const player = onUse(async () => (await import("./player")).startPlayer());
const animation = onUse(() => import("./animation"));

export const canPlay = (): boolean =>
  stepSelections().length > 1 && !swipe.value && !sceneId(base()) && !datesCompared(base());

export function saveAnimation(): void {
  void animation().then((loaded) => loaded?.saveAnimation());
}

function togglePlaying(): void {
  timelineMotion.set(timelineMotion.value === "playing" ? "still" : "playing");
  void player();
}

export function playButton(): HTMLElement {
  const control = iconButton("Play", Play, togglePlaying);
  control.classList.add("play");
  watch([layers, swipe, inView], () => (control.hidden = !canPlay()));
  watch([timelineMotion], () => {
    const isPlaying = timelineMotion.value === "playing";
    control.ariaLabel = isPlaying ? "Pause" : "Play";
    control.title = isPlaying ? "Pause" : "Play the dates in view";
    fill(control, icon(isPlaying ? Pause : Play));
  });
  return control;
}

export function animationButton(): HTMLElement {
  const control = iconButton("Save animation", Film, saveAnimation);
  control.classList.add("film");
  watch([layers, swipe, inView], () => (control.hidden = !canPlay()));
  return control;
}
