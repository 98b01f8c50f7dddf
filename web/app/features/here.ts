// What is here: the pin, and the panel with its coordinates, height and scenes.

import { copyable } from "../core/copyable";
import { notations } from "../core/coordinates";
import { div, el, fill, note, part } from "../core/dom";
import type { Scene } from "../core/replies";
import { ask, messageOf } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision, isPrinting, layers, panel, pin, swipe } from "../core/state";
import { areaAt } from "../map/coverage";
import { map, pointAt, project } from "../map/map";
import { mark } from "../map/marker";
import { onPick } from "../map/picking";
import { goToArea, isPhone } from "../map/travel";
import { numbersAtPin } from "./numbers-here";
import type { Panel } from "./panels";
import { type SceneList, sceneList } from "./scene-list";

/** A pin this near the panel counts as hidden, and is moved to twice as far. */
const PIN_MARGIN_PIXELS = 40;
const SLIDE_MS = 250;

interface PointInfo {
  caption?: string | null;
  /** Within each theme, the one on top first. */
  scenes: Scene[];
  failure?: string;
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
  const numbers = numbersAtPin();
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
      const [nearest, coverage] = await Promise.all([
        ask("places/nearest", { ...at, limit: 1 }, signal),
        ask("coverage", at, signal),
      ]);
      const features: { properties: object }[] = coverage.features;
      const scenes = features.filter((feature): feature is Scene => "vintage" in feature.properties);
      info.set({ caption: nearest.caption, scenes });
    }),
  );

  // The list is not drawn again for a change of layers, which would lose its filters and its place.
  let list: SceneList | undefined;
  watch([layers, swipe], () => list?.update());

  watch([pin, info], () => {
    if (!pin.value) return;
    const { caption, scenes, failure } = info.value ?? {};
    const name = pin.value.name ?? caption;
    list = scenes && scenes.length > 0 ? sceneList(scenes) : undefined;
    fill(
      body,
      name && el("p", { className: "lead" }, name),
      numbers,
      ...notations(pin.value.point).map(([notation, text]) => copyable(notation, text)),
      failure && note(failure),
      ...(scenes && !failure
        ? [el("h3", {}, "Imagery"), list?.element ?? note("Nothing is loaded at this spot.")]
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
