import type OlMap from "ol/Map";
import { unByKey } from "ol/Observable";
import { div } from "../core/dom";

const MAX_HOLD_MS = 500;
const FADE_MS = 180;

export const prefersReducedMotion = (): boolean => matchMedia("(prefers-reduced-motion)").matches;

/** Holds a still of the map over it until what comes next is drawn, so that a change of layer or zone never blinks. */
export function crossFade(map: OlMap): void {
  const viewport = map.getViewport();
  const layers = viewport?.querySelector(":scope > .ol-layers");
  if (!layers?.querySelector("canvas") || viewport?.querySelector(".still:not(.fading)")) return;

  const still = div("still", layers.cloneNode(true));
  const originals = layers.querySelectorAll("canvas");
  for (const [index, copy] of still.querySelectorAll("canvas").entries()) {
    const original = originals[index];
    if (original?.width && original.height) copy.getContext("2d")?.drawImage(original, 0, 0);
  }
  layers.after(still);

  const release = (): void => {
    unByKey(listeners);
    still.classList.add("fading");
    const duration = prefersReducedMotion() ? 0 : FADE_MS;
    still.animate({ opacity: 0 }, { duration, fill: "forwards" }).onfinish = () => still.remove();
  };
  const listeners = [map.once("rendercomplete", release), map.once("pointerdrag", release)];
  viewport?.addEventListener("wheel", release, {
    once: true,
    passive: true,
    signal: AbortSignal.timeout(MAX_HOLD_MS),
  });
  setTimeout(release, MAX_HOLD_MS);
}
