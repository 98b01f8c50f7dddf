// The print view's controls, which are above the page and are not printed.

import { Printer, X } from "lucide";
import { button, type Choice, div, el, fill, radios, select } from "../core/dom";
import { Signal, watch } from "../core/signal";
import { camera, caption, isPrinting, units } from "../core/state";
import { unitsSwitch } from "../features/scale-bar";
import { whollyDrawn } from "../map/loading";
import { defaultTitle, type Orientation, reportHeading, typedTitle } from "./page";
import { nearestRatio, reachableRatios, zoomToRatio } from "./round-scale";
import { scaleName } from "./scales";
import { visibleLayersAnswer } from "./visible";

const MAX_TITLE_CHARACTERS = 120;
const ORIENTATIONS: Choice[] = [
  ["landscape", "Landscape"],
  ["portrait", "Portrait"],
];

export const orientation = new Signal<Orientation>("landscape");

function titleField(): HTMLElement {
  const input = el("input", { type: "text", name: "Title", ariaLabel: "Title", autocomplete: "off" });
  input.maxLength = MAX_TITLE_CHARACTERS;
  input.oninput = () => typedTitle.set(input.value);
  typedTitle.listen(() => {
    if (input.value !== typedTitle.value) input.value = typedTitle.value;
  });
  watch([caption, reportHeading], () => (input.placeholder = `Title: ${defaultTitle()}`));
  return input;
}

function scaleMenu(): HTMLElement {
  const holder = div("scale-menu");
  watch([camera, units, isPrinting], () => {
    if (!isPrinting.value) return;
    const choices = reachableRatios().map((ratio): Choice => [String(ratio), scaleName(ratio, units.value)]);
    const choose = (ratio: string): void => zoomToRatio(Number(ratio));
    fill(holder, select("Scale", choices, String(nearestRatio()), choose));
  });
  return holder;
}

/** A measurement's sheet is always in landscape. */
function orientationSwitch(): HTMLElement {
  const holder = div("");
  const choose = (value: string): void => orientation.set(value === "portrait" ? "portrait" : "landscape");
  watch([orientation, reportHeading], () => {
    holder.hidden = reportHeading.value !== null;
    fill(holder, radios("Orientation", ORIENTATIONS, orientation.value, choose));
  });
  return holder;
}

/** It waits for the map's tiles and dates, which a page printed too soon would lack. */
function printButton(): HTMLElement {
  const state = new Signal<"idle" | "drawing" | "drawn">("idle");
  const start = (): void => {
    state.set("drawing");
    void whollyDrawn().then(() => {
      if (state.value === "drawing") state.set("drawn");
    });
  };
  const control = button("Print", start, Printer, "button primary");
  watch([state, visibleLayersAnswer, isPrinting], () => {
    const isReady = state.value === "drawn" && visibleLayersAnswer.value !== null;
    if (isReady || !isPrinting.value) state.set("idle");
    control.ariaDisabled = String(state.value !== "idle");
    // The page is written again after this same change, and must be before it is printed.
    if (isReady && isPrinting.value) setTimeout(() => print());
  });
  return control;
}

export function toolbar(close: () => void): HTMLElement {
  return el(
    "section",
    { id: "print-tools", ariaLabel: "Print settings" },
    titleField(),
    div("actions", scaleMenu(), unitsSwitch(), orientationSwitch()),
    div("actions", printButton(), button("Close", close, X)),
  );
}
