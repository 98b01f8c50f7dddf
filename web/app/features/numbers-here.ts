// The height, change or value at the pin, each with the name and date of the layer that it is from.

import { isColoured } from "../colours/choices";
import { legends } from "../colours/legends";
import { askReadout, type Readout, readoutElement } from "../colours/readout";
import { copyable } from "../core/copyable";
import { div, fill, span } from "../core/dom";
import * as format from "../core/format";
import type { Timeline } from "../core/replies";
import { datedLabel, holdsHeights } from "../core/selection";
import { ask, NO_CONTENT } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { pin, revision, units } from "../core/state";
import { surveyMatching } from "../core/surfaces";
import { complain } from "../core/toast";
import { layersAtPin, sceneDrawnBy, scenesAtPin } from "./at-pin";

interface Sources {
  /** The layers that are drawn through a ramp, the top one first. */
  coloured: string[];
  /** Left out where one of those gives the height. */
  heights?: string;
}

interface PointNumbers {
  readouts: Readout[];
  height?: { selection: string; metres: number };
}

/** The themes that have data at the pin. */
function timelinesAtPin(): Timeline[] {
  const scenes = (scenesAtPin.value ?? []).map(({ properties }) => properties);
  return [...new Set(scenes.map(({ theme }) => theme))].map((name) => {
    const vintages = scenes.filter(({ theme }) => theme === name).map(({ vintage }) => vintage);
    return { name, vintages, steps: vintages, attributions: {} };
  });
}

/** Where heights are on show, no other survey stands in for them. A picture takes the survey nearest to its date. */
function sourcesAtPin(): Sources {
  const topFirst = layersAtPin.value.map(({ selection }) => selection).reverse();
  const coloured = topFirst.filter(isColoured);
  const onShow = topFirst.filter(holdsHeights);
  if (onShow.length > 0) {
    const top = onShow.find(sceneDrawnBy);
    return { coloured, heights: top !== undefined && !isColoured(top) ? top : undefined };
  }
  const here = timelinesAtPin();
  const surveys = here.filter(({ name }) => holdsHeights(name));
  return { coloured, heights: surveyMatching(topFirst.at(-1) ?? "", surveys, here) };
}

function nameOf(selection: string): string {
  const scene = sceneDrawnBy(selection);
  return datedLabel(selection, scene ? [scene.properties.vintage] : []);
}

function heightElement(selection: string, metres: number): HTMLElement {
  return div("height", copyable("Height", format.height(metres, units.value)), span("detail", nameOf(selection)));
}

export function numbersAtPin(): HTMLElement {
  const holder = div("numbers");
  const sources = new Signal<Sources>({ coloured: [] });
  const numbers = new Signal<PointNumbers>({ readouts: [] });
  const run = latestOnly(complain);

  watch([layersAtPin, scenesAtPin, legends], () => sources.set(sourcesAtPin()));
  watch([pin, revision, sources], () =>
    run(async (signal) => {
      numbers.set({ readouts: [] });
      if (!pin.value) return;
      const { point } = pin.value;
      const { coloured, heights } = sources.value;
      const query = { lon: point[0], lat: point[1], theme: heights, empty: NO_CONTENT };
      const [elevation, ...readouts] = await Promise.all([
        heights === undefined ? undefined : ask("elevation", query, signal),
        ...coloured.map((selection) => askReadout(selection, point, signal)),
      ]);
      numbers.set({ readouts, height: elevation && { selection: elevation.theme, metres: elevation.meters } });
    }),
  );
  watch([numbers, scenesAtPin, legends, units], () => {
    const { readouts, height } = numbers.value;
    fill(
      holder,
      ...readouts.map((readout) => readoutElement(readout, nameOf(readout.selection), units.value)),
      height && heightElement(height.selection, height.metres),
    );
  });
  return holder;
}
