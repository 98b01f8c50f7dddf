// The printed sheet. While a finished shape is in view, the print view sets its figures, dates and method round the map.

import "../styles/sheet.css";

import { type Child, div, el, fill, note, span } from "../core/dom";
import * as format from "../core/format";
import { holdsHeights } from "../core/selection";
import { latestOnly, Signal, watch } from "../core/signal";
import { site } from "../core/site";
import { isPrinting, units } from "../core/state";
import { withStorage } from "../core/storage";
import { page, pageHead, reportHeading } from "../print/page";
import { type Answer, answer, isWaiting, type ProfileAnswer } from "./answer";
import { chart } from "./chart";
import { type CornerGrid, inHomeSystem } from "./corner-grid";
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

export function startSheet(): void {
  const isOpen = new Signal(false);
  const names = signOff();
  const tables = div("sheet-tables");
  const below = div("sheet-method");

  // These run at once, so that the print view lays the page out with them.
  isPrinting.listen(() => isOpen.set(isPrinting.value && isMeasurable(shape.value) && isShapeInView()));
  isOpen.listen(() => {
    page.classList.toggle("sheet", isOpen.value);
    reportHeading.set(isOpen.value ? { kind: "", title: shapeTitle() } : null);
    if (isOpen.value) {
      pageHead.append(names);
      page.append(below, tables);
    } else {
      for (const element of [names, below, tables]) element.remove();
    }
  });

  // Until the server has answered, and if it cannot, the corners are in UTM.
  const homeCorners = new Signal<CornerGrid | null>(null);
  const run = latestOnly(() => undefined);
  watch([isOpen, shape, site], () =>
    run(async (signal) => {
      homeCorners.set(null);
      if (isOpen.value) homeCorners.set(await inHomeSystem(shape.value.corners, signal));
    }),
  );

  watch([isOpen, answer, isWaiting, units, homeCorners], () => {
    if (!isOpen.value) return;
    const now = isWaiting.value ? null : answer.value;
    reportHeading.set({ kind: now ? REPORTS[now.kind] : "", title: shapeTitle() });
    if (!now) {
      fill(tables, note("Measuring…"));
      return fill(below);
    }
    fill(tables, ...sheetTables(shape.value, now, homeCorners.value));
    const method = [el("h3", {}, "Method"), el("p", {}, methodOf(now).join(" "))];
    fill(below, ...(now.kind === "profile" ? printedChart(now) : []), ...method);
  });
  // Once the text has taken its room, the map has the rest.
  watch([isOpen, answer, units], () => {
    if (isOpen.value) requestAnimationFrame(frameShape);
  });
}
