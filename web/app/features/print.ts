// The print view: the map alone on a page, under its caption and above its scale and credits.

import { Printer, X } from "lucide";
import { decimal } from "../core/coordinates";
import { button, el, fill, part, span } from "../core/dom";
import * as format from "../core/format";
import { label, shown, vintageName, vintagesInView } from "../core/selection";
import { watch } from "../core/signal";
import { camera, caption, inView, isPrinting, layers, panel, swipe } from "../core/state";
import { metresPerPixel } from "../core/zone";
import { map, zone } from "../map/map";

/** CSS defines its pixel as 1/96 inch on paper. */
export const PIXEL_METRES = 0.0254 / 96;
/** Ten inches: a page in landscape, less its margins. */
export const MAX_PAPER_PIXELS = 960;
export const SCREEN_MARGIN_PIXELS = 24;
/** Lines and labels are drawn at least this finely, or they would be soft on paper. */
const PAPER_PIXEL_RATIO = 2;

function setPrinting(isOn: boolean): void {
  isPrinting.set(isOn);
  document.body.classList.toggle("printing", isOn);
  // Fixed in pixels, so that the paper gets exactly the canvas that is on screen.
  document.body.style.setProperty(
    "--paper-width",
    `${Math.min(innerWidth - SCREEN_MARGIN_PIXELS, MAX_PAPER_PIXELS)}px`,
  );
  map.setPixelRatio(Math.max(devicePixelRatio, isOn ? PAPER_PIXEL_RATIO : 0));
  const focused = isOn ? part("print-actions").querySelector("button") : part("map");
  focused?.focus();
}

export function openPrintView(): void {
  panel.set(null);
  setPrinting(true);
}

function dated(selection: string): string {
  const years = vintageName(selection) ? "" : format.years(vintagesInView(selection));
  return format.facts(label(selection), years).replace(" · ", " ");
}

export function startPrintView(): void {
  const close = (): void => setPrinting(false);
  fill(
    part("print-actions"),
    button("Print", () => print(), Printer, "button primary"),
    button("Close", close, X),
  );
  if (isPrinting.value) part("print-actions").querySelector("button")?.focus();
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && isPrinting.value) close();
  });

  watch([caption, camera, layers, swipe, inView, zone], () => {
    const names = shown().map(dated);
    const left = swipe.value && names.pop();
    const what = left ? `${left} (left), ${names.join(" and ")} (right)` : names.join(" and ");
    const ratio = Number((metresPerPixel(camera.value.scale) / PIXEL_METRES).toPrecision(3));
    const system = zone.value ? `WGS 84, UTM zone ${zone.value.name}` : "Web Mercator";
    fill(
      part("print-title"),
      el("h2", {}, caption.value || "Terra"),
      span(
        "detail",
        format.facts(what, `Centre ${decimal(camera.value.center)}`, system, `Scale\u00a01:${format.number(ratio)}`),
      ),
    );
  });
}
