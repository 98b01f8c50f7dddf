// Which overlays there are, which are on show, and which feature was searched for. The rest is loaded on use.

import type { LinkField } from "../core/link-field";
import type { Overlay } from "../core/replies";
import { ask } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision } from "../core/state";
import { complain } from "../core/toast";

/** Enough of an overlay's version to tell that it has been imported again. */
const VERSION_DIGITS = 6;

/** A feature's id holds only for one version of its overlay. */
export interface FeatureKey {
  overlay: string;
  id: string;
  version: string;
}

export const overlays = new Signal<Overlay[]>([]);
/** Null until someone chooses, and all are then on show. */
const chosenOverlays = new Signal<string[] | null>(null);
export const shownOverlays = new Signal<Overlay[]>([]);
/** Which of the features at the pin is meant, where that has been said. */
export const chosenFeature = new Signal<FeatureKey | null>(null);

export const keyOf = ({ name, version }: Overlay, id: string): FeatureKey => ({
  overlay: name,
  id,
  version: version.slice(0, VERSION_DIGITS),
});

export const isShown = (name: string): boolean => shownOverlays.value.some((overlay) => overlay.name === name);

export function showOverlay(name: string, isOn: boolean): void {
  if (isShown(name) === isOn) return;
  const others = shownOverlays.value.map((overlay) => overlay.name).filter((other) => other !== name);
  chosenOverlays.set(isOn ? [...others, name].sort() : others);
}

export const overlayFields: LinkField[] = [
  {
    name: "overlays",
    signals: [chosenOverlays],
    write: () => chosenOverlays.value?.join(","),
    read: (text) => chosenOverlays.set(text?.toLowerCase().split(",").filter(Boolean) ?? null),
  },
  {
    name: "feature",
    signals: [chosenFeature],
    write() {
      const key = chosenFeature.value;
      return key ? `${key.overlay}:${key.id}:${key.version}` : undefined;
    },
    read(text) {
      const [, overlay, id, version] = /^([\w-]+):(\d+):(\w+)$/.exec(text ?? "") ?? [];
      chosenFeature.set(overlay && id && version ? { overlay, id, version } : null);
    },
  },
];

export function followOverlays(): void {
  const run = latestOnly(complain);
  watch([revision], () => run(async (signal) => overlays.set((await ask("overlays", {}, signal)).overlays)));
  watch([overlays, chosenOverlays], () => {
    shownOverlays.set(overlays.value.filter(({ name }) => chosenOverlays.value?.includes(name) ?? true));
  });
}
