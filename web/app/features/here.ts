// What is here: the panel with the pin's coordinates, height and scenes.

import { MapPinOff } from "lucide";
import { copyable } from "../core/copyable";
import { notations } from "../core/coordinates";
import { button, div, el, fill, note } from "../core/dom";
import type { Scene } from "../core/replies";
import { askScenesAt } from "../core/scene";
import { ask, messageOf } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision, pin } from "../core/state";
import { layersAtPin, scenesAtPin } from "./at-pin";
import { homeReadout } from "./home-readout";
import { fieldsAtPin } from "../overlays/fields-here";
import { numbersAtPin } from "./numbers-here";
import type { Panel } from "./panels";
import { type SceneList, sceneList } from "./scene-list";

interface PointInfo {
  caption?: string | null;
  /** Within each theme, the one on top first. */
  scenes: Scene[];
  failure?: string;
}

export function herePanel(): Panel {
  const body = div("body");
  const numbers = numbersAtPin();
  const home = homeReadout();
  const fields = fieldsAtPin();
  const info = new Signal<PointInfo | null>(null);
  const run = latestOnly((error) => info.set({ scenes: [], failure: messageOf(error) }));

  watch([pin, revision], () =>
    run(async (signal) => {
      info.set(null);
      if (!pin.value) return;
      const at = { lon: pin.value.point[0], lat: pin.value.point[1] };
      const [nearest, scenes] = await Promise.all([
        ask("places/nearest", { ...at, limit: 1 }, signal),
        askScenesAt(pin.value.point, signal),
      ]);
      info.set({ caption: nearest.caption, scenes });
    }),
  );

  // The list is not drawn again for a change of layers, which would lose its filters and its place.
  let list: SceneList | undefined;
  watch([layersAtPin, scenesAtPin], () => list?.update());
  info.listen(() => scenesAtPin.set(info.value?.scenes ?? null));

  watch([pin, info], () => {
    if (!pin.value) return;
    const { caption, scenes, failure } = info.value ?? {};
    const name = pin.value.name ?? caption;
    list = scenes && scenes.length > 0 ? sceneList(scenes) : undefined;
    fill(
      body,
      name && el("p", { className: "lead" }, name),
      fields,
      numbers,
      home,
      ...notations(pin.value.point).map(([notation, text]) => copyable(notation, text)),
      failure && note(failure),
      ...(scenes && !failure
        ? [el("h3", {}, "Imagery"), list?.element ?? note("Nothing is loaded at this spot.")]
        : []),
      div(
        "actions last",
        button("Remove pin", () => pin.set(null), MapPinOff, "button quiet"),
      ),
    );
  });
  body.ariaLive = "polite";
  return { title: "What is here", body };
}
