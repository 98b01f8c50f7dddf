// The printed sheet. While a finished shape is in view, the print view sets its figures, dates and method round the map.

import "../styles/sheet.css";

import { type Child, div, el, fill, note, part, span } from "../core/dom";
import * as format from "../core/format";
import { holdsHeights } from "../core/selection";
import { Signal, watch } from "../core/signal";
import { type Camera, camera, caption, isPrinting, panel, units } from "../core/state";
import { withStorage } from "../core/storage";
import { MAX_PAPER_PIXELS, SCREEN_MARGIN_PIXELS } from "../features/print";
import { look, map } from "../map/map";
import { type Answer, answer, isWaiting, type ProfileAnswer } from "./answer";
import { chart, svg } from "./chart";
import { shapeTitle } from "./files";
import { methodOf } from "./method";
import { plotOf } from "./profile";
import { isMeasurable } from "./crossing";
import { shape } from "./shape";
import { frameShape } from "./sheet-map";
import { sheetTables } from "./sheet-tables";
import { isShapeInView } from "./sight";

/** As wide as the sheet's map. */
const CHART_WIDTH_PIXELS = 620;
const CHART_HEIGHT_PIXELS = 250;
const MAX_FIELD_CHARACTERS = 60;
const AUTHOR_KEY = "terra.prepared-by";

const REPORTS: Record<Answer["kind"], string> = {
  volume: "Volume report",
  statistics: "Statistics report",
  profile: "Profile report",
  refusal: "Measurement",
};

function printedChart(profiles: ProfileAnswer): Child[] {
  const { element, exaggeration } = chart(plotOf(profiles), CHART_WIDTH_PIXELS, CHART_HEIGHT_PIXELS);
  const stretch = `Vertical exaggeration ${format.number(exaggeration, exaggeration < 10 ? 1 : 0)}×`;
  return [div("plot", element, holdsHeights(profiles.surface) && span("where", stretch))];
}

function blank(label: string, input: HTMLInputElement): HTMLElement {
  return el("label", { className: "blank" }, span("detail", label), input);
}

/** What the firm fills in before it prints. Its own name is remembered. */
function signOff(): HTMLElement {
  const input = (name: string): HTMLInputElement =>
    el("input", { type: "text", name, maxLength: MAX_FIELD_CHARACTERS, placeholder: "Type a name" });
  const author = input("Prepared by");
  withStorage((storage) => (author.value = storage.getItem(AUTHOR_KEY) ?? ""));
  author.oninput = () => withStorage((storage) => storage.setItem(AUTHOR_KEY, author.value));
  return div("sign-off", blank("Prepared for", input("Prepared for")), blank("Prepared by", author));
}

function northArrow(): SVGElement {
  const needle = svg("path", { d: "M12 17L18 38L12 33L6 38Z" });
  const letter = svg("text", { x: 12, y: 13, "text-anchor": "middle" }, "N");
  return svg("svg", { class: "north", width: 24, height: 42, role: "img", "aria-label": "Grid north" }, needle, letter);
}

/** By the clock on the user's wall, as 2027-01-04. */
function today(): string {
  const now = new Date();
  return [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0")).join("-");
}

export function startSheet(): void {
  const isOpen = new Signal(false);
  const title = div("title");
  const tables = div("sheet-tables");
  const below = div("sheet-method");
  part("frame").append(northArrow());
  part("frame").before(div("sheet-head", title, signOff()));
  part("footer").after(below, tables);

  let before: Camera = camera.value;
  watch([isPrinting], () => isOpen.set(isPrinting.value && isMeasurable(shape.value) && isShapeInView()));
  isOpen.listen(() => {
    document.body.classList.toggle("sheet", isOpen.value);
    if (isOpen.value) {
      before = camera.value;
      // The sheet is laid out at the paper's width on any screen, and only its preview shrinks.
      const zoom = Math.min((document.documentElement.clientWidth - SCREEN_MARGIN_PIXELS) / MAX_PAPER_PIXELS, 1);
      document.body.style.setProperty("--preview-zoom", String(zoom));
    } else {
      map.updateSize();
      look(before);
      panel.set("measure");
    }
  });

  watch([isOpen, answer, isWaiting, units, caption], () => {
    if (!isOpen.value) return;
    const now = isWaiting.value ? null : answer.value;
    fill(
      title,
      span("kicker", now && REPORTS[now.kind]),
      el("h2", {}, shapeTitle()),
      span("detail", format.facts(caption.value, `Printed ${today()}`)),
    );
    if (!now) {
      fill(tables, note("Measuring…"));
      return fill(below);
    }
    fill(tables, ...sheetTables(shape.value, now));
    const method = [el("h3", {}, "Method"), el("p", {}, methodOf(now).join(" "))];
    fill(below, ...(now.kind === "profile" ? printedChart(now) : []), ...method);
  });
  // Once the text has taken its room, the map has the rest.
  watch([isOpen, answer], () => {
    if (isOpen.value) queueMicrotask(frameShape);
  });
}
