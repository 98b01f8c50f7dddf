// The keys that move the map. They work while the map has the focus, and while no control has it.

import { part } from "../core/dom";
import { isPrinting } from "../core/state";
import { zoomBy } from "../map/map";

/** `+` and `-` with Shift the other way. OpenLayers knows only those two themselves. */
const ZOOM_STEPS: Record<string, 1 | -1> = { "=": 1, _: -1 };
const MAP_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "+", "-", ...Object.keys(ZOOM_STEPS)];

/** Whether a key is going into a field of text. */
export function isTyping({ target }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement) return !["checkbox", "radio", "range"].includes(target.type);
  return target instanceof HTMLTextAreaElement;
}

export function startKeys(): void {
  const map = part("map");
  addEventListener("keydown", (event) => {
    // With these, the keys are the browser's own zoom, Back and Forward.
    if (event.ctrlKey || event.metaKey || event.altKey || !MAP_KEYS.includes(event.key)) return;
    if (event.target === map) {
      const steps = ZOOM_STEPS[event.key];
      if (steps) zoomBy(steps);
    } else if (!isPrinting.value && (event.target === document.body || event.target === part("panel"))) {
      event.preventDefault();
      map.focus({ preventScroll: true });
      map.dispatchEvent(new KeyboardEvent("keydown", { key: event.key, bubbles: true }));
    }
  });
}
