// The Layers panel, which stacks themes.

import { ArrowUp, Plus, X } from "lucide";
import { colourChoices } from "../colours/choices";
import { fillColourControls } from "../colours/layer-controls";
import { legends } from "../colours/legends";
import { button, checkbox, type Choice, div, el, fill, iconButton, note, select, span } from "../core/dom";
import * as format from "../core/format";
import { datesCompared, datesOf, holdsNumbers, sceneOf, themeLabel, themeName, vintageName } from "../core/selection";
import { Signal, watch } from "../core/signal";
import { inView, type Layer, layers, scenesAlone, showsGrid, showsNames, showsOutlines, themes } from "../core/state";
import { overlaySwitches } from "../overlays/switches";
import type { Panel } from "./panels";

const STACKED_OPACITY = 0.5;

/** A layer's controls. */
interface Row {
  item: HTMLElement;
  /** Brings its slider up to date. */
  update: () => void;
  /** Brings up to date the controls of its colours, if it has any. */
  updateColours: () => void;
}

function row({ selection }: Layer, index: number): Row {
  const name = themeName(selection);
  const label = themeLabel(name);
  const change = (update: Partial<Layer>): void =>
    layers.set(layers.value.map((layer, at) => (at === index ? { ...layer, ...update } : layer)));
  const raise = (): void =>
    layers.set(layers.value.toSpliced(index, 2, ...layers.value.slice(index, index + 2).reverse()));

  // A link may name a month, or a year that has only one vintage.
  const choices = new Set([...datesOf(name), vintageName(selection)].filter((date) => date !== undefined));
  const dates = [...choices].map((date): Choice => [`${name}@${date}`, format.vintage(date)]);
  const scene = sceneOf(selection);
  if (scene) dates.push([selection, scene.properties.name]);
  const percent = span("value");
  const slider = el("input", { type: "range", name: `${name} opacity`, ariaLabel: `Opacity of ${label}`, step: "5" });
  slider.oninput = () => change({ opacity: slider.valueAsNumber / 100 });
  const update = (): void => {
    slider.valueAsNumber = (layers.value[index]?.opacity ?? 1) * 100;
    percent.textContent = `${slider.value}%`;
  };

  const colouring = holdsNumbers(selection) && div("colouring");
  const updateColours = (): void => {
    if (colouring) fillColourControls(colouring, selection, (selection) => change({ selection }));
  };
  const date =
    dates.length > 1
      ? select(`Vintage of ${label}`, [[name, "Latest"], ...dates], selection, (selection) => change({ selection }))
      : span("detail", dates[0]?.[1]);

  const item = el(
    "li",
    { className: "layer" },
    div(
      "row",
      span("name", label),
      !datesCompared(selection) && date,
      index < layers.value.length - 1 && iconButton(`Move ${label} up`, ArrowUp, raise),
      layers.value.length > 1 && iconButton(`Remove ${label}`, X, () => layers.set(layers.value.toSpliced(index, 1))),
    ),
    div("row", span("detail", "Opacity"), slider, percent),
    colouring,
  );
  update();
  updateColours();
  return { item, update, updateColours };
}

/** `controls` are those of what other features draw on the map. Each keeps itself up to date. */
export function layersPanel(controls: HTMLElement[]): Panel {
  const overlays = overlaySwitches();
  const body = div("body");
  // Redrawing on a change of opacity would take the slider from under the pointer.
  const selections = new Signal<string[]>([]);
  let rows: Row[] = [];
  watch([layers], () => {
    selections.set(layers.value.map(({ selection }) => selection));
    for (const { update } of rows) update();
  });

  watch([colourChoices, legends, inView], () => {
    for (const { updateColours } of rows) updateColours();
  });

  watch([selections, themes, scenesAlone, showsGrid, showsNames, showsOutlines], () => {
    rows = layers.value.map(row);
    const unused = themes.value.filter(
      ({ name }) => !layers.value.some((layer) => themeName(layer.selection) === name),
    );
    const add = (selection: string): void => layers.set([...layers.value, { selection, opacity: STACKED_OPACITY }]);
    fill(
      body,
      layers.value.length > 0
        ? el("ul", { className: "layers" }, ...rows.map(({ item }) => item).reverse())
        : note("Each theme that you load can be shown or stacked here."),
      unused.length > 0 && el("h3", {}, "Stack on top"),
      unused.length > 0 && div("actions", ...unused.map(({ name }) => button(themeLabel(name), () => add(name), Plus))),
      overlays,
      el("h3", {}, "On the map"),
      checkbox("Place names", showsNames.value, (on) => showsNames.set(on)),
      checkbox("Coverage outlines", showsOutlines.value, (on) => showsOutlines.set(on)),
      checkbox("UTM grid", showsGrid.value, (on) => showsGrid.set(on)),
      ...controls,
    );
  });
  return { title: "Layers", body };
}
