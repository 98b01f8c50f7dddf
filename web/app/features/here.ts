// What is here: the pin, and the panel with its coordinates, height and scenes.

import { copyable } from "../core/copyable";
import { notations } from "../core/coordinates";
import { div, el, fill, note, part, span } from "../core/dom";
import * as format from "../core/format";
import { draws, label, showAsBase, shown } from "../core/selection";
import type { Scene } from "../core/replies";
import { ask, messageOf, NO_CONTENT } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision, isPrinting, layers, panel, pin, swipe, units } from "../core/state";
import { areaAt } from "../map/coverage";
import { map, pointAt, project } from "../map/map";
import { mark } from "../map/marker";
import { onPick } from "../map/picking";
import { goToArea, isPhone } from "../map/travel";
import type { Panel } from "./panels";

/** A pin this near the panel counts as hidden, and is moved to twice as far. */
const PIN_MARGIN_PIXELS = 40;
const SLIDE_MS = 250;

interface PointInfo {
  caption?: string | null;
  metres?: number;
  /** Within each theme, the one on top first. */
  scenes: Scene[];
  failure?: string;
}

const selectionOf = (scene: Scene): string => `${scene.theme}@${scene.vintage}`;

function sceneList(scenes: Scene[]): HTMLElement {
  const visible = shown().map((selection) => scenes.find((scene) => draws(selection, scene.theme, [scene.vintage])));
  const items = scenes.map((scene, index) => {
    const date = scene.captured !== scene.vintage && scene.captured !== null && `Captured ${scene.captured}`;
    const text = div(
      "text",
      span("name", label(selectionOf(scene))),
      span("detail", format.facts(date, `${format.resolution(scene.resolution_m)} per pixel`, scene.attribution)),
      span("detail file", scene.name),
    );
    const onclick = (): void => showAsBase(selectionOf(scene));
    const badge = visible.includes(scene) && span("badge", "Shown");
    return el(
      "li",
      {},
      el("button", { type: "button", name: `scene ${index}`, className: "card", onclick }, text, badge),
    );
  });
  return el("ul", { className: "cards" }, ...items);
}

/** Slides the map if the panel has opened over the pin. */
function keepPinInSight(): void {
  const view = map.getView();
  const [x = 0, y = 0] = (pin.value && map.getPixelFromCoordinate(project(pin.value.point))) ?? [];
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = part("panel");
  const right = offsetLeft + offsetWidth + PIN_MARGIN_PIXELS;
  const top = offsetTop - PIN_MARGIN_PIXELS;
  const bottom = offsetTop + offsetHeight + PIN_MARGIN_PIXELS;
  if (x > right || y < top || y > bottom) return;
  const across = isPhone() ? 0 : x - right - PIN_MARGIN_PIXELS;
  const up = isPhone() ? top - PIN_MARGIN_PIXELS - y : 0;
  const [east = 0, north = 0] = view.getCenter() ?? [];
  const resolution = view.getResolution() ?? 0;
  view.animate({ center: [east + across * resolution, north + up * resolution], duration: SLIDE_MS });
}

export function herePanel(): Panel {
  const body = div("body");
  const info = new Signal<PointInfo | null>(null);
  const run = latestOnly((error) => info.set({ scenes: [], failure: messageOf(error) }));
  mark(div("pin"), pin, ({ point }) => point);

  let isPicked = false;
  onPick("singleclick", (coordinate) => {
    if (panel.value === "measure" || panel.value === "download" || isPrinting.value) return;
    const area = areaAt(coordinate);
    if (area) return goToArea(area);
    isPicked = true;
    pin.set({ point: pointAt(coordinate) });
    panel.set("here");
  });

  let wasOpen = false;
  watch([panel, pin], () => {
    if (wasOpen && panel.value !== "here") pin.set(null);
    if (panel.value === "here" && !pin.value) panel.set(null);
    wasOpen = panel.value === "here";
  });

  watch([pin, revision], () =>
    run(async (signal) => {
      info.set(null);
      if (!pin.value) return;
      const at = { lon: pin.value.point[0], lat: pin.value.point[1] };
      const [nearest, height, coverage] = await Promise.all([
        ask("places/nearest", { ...at, limit: 1 }, signal),
        ask("elevation", { ...at, empty: NO_CONTENT }, signal),
        ask("coverage", at, signal),
      ]);
      const scenes = coverage.features
        .map(({ properties }) => properties)
        .filter((properties) => "vintage" in properties);
      info.set({ caption: nearest.caption, metres: height?.meters, scenes });
    }),
  );

  watch([pin, info, layers, swipe, units], () => {
    if (!pin.value) return;
    const { caption, metres, scenes, failure } = info.value ?? {};
    const name = pin.value.name ?? caption;
    fill(
      body,
      name && el("p", { className: "lead" }, name),
      ...notations(pin.value.point).map(([notation, text]) => copyable(notation, text)),
      metres !== undefined && copyable("Height", format.height(metres, units.value)),
      failure && note(failure),
      ...(scenes && !failure
        ? [el("h3", {}, "Imagery"), scenes.length > 0 ? sceneList(scenes) : note("Nothing is loaded at this spot.")]
        : []),
    );
    if (isPicked && scenes) {
      isPicked = false;
      keepPinInSight();
    }
  });
  body.ariaLive = "polite";
  return { title: "What is here", body };
}
