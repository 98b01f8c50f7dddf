// The one printed page, for the print view, a measurement's sheet and the browser's own Print. It fits both A4 and
// Letter. The live map and its legend move into it, so whatever is drawn on the map is printed.

import { Navigation2 } from "lucide";
import { letterhead } from "../core/brand";
import { div, el, fill, icon, part, span } from "../core/dom";
import * as format from "../core/format";
import { Signal } from "../core/signal";
import { site } from "../core/site";
import { caption } from "../core/state";
import { aboutMap } from "./about";

export type Orientation = "landscape" | "portrait";

/** What a measurement puts at the head of the page. */
export interface ReportHeading {
  kind: string;
  title: string;
}

export const typedTitle = new Signal("");
export const reportHeading = new Signal<ReportHeading | null>(null);

const title = div("title");
const owner = div("owner");
const about = div("about");
const north = el("div", { className: "north", role: "img", ariaLabel: "Grid north" }, "N", icon(Navigation2));
/** The line round the map. It fills `mapRoom` unless it is given a size. */
export const neatline = div("neatline", north);
export const mapRoom = div("map-room", neatline);
export const pageHead = div("head", owner, title);
export const page = el("section", { id: "paper", ariaLabel: "Printed page" }, pageHead, mapRoom, about);

/** No selector can apply to `@page`, so the rule that turns the paper is written here. */
const paperStyle = new CSSStyleSheet();
document.adoptedStyleSheets = [paperStyle];

/** These keep the places of the map and the legend while they are away. */
const framePlace = new Comment();
const legendPlace = new Comment();

/** By the clock on the user's wall, as 2027-01-04. */
function today(): string {
  const now = new Date();
  return [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0")).join("-");
}

export const defaultTitle = (): string => reportHeading.value?.title ?? (caption.value || "Map");

/** Writes all that is round the map, which is at the scale 1:`ratio`. */
export function describePage(ratio: number): void {
  const heading = typedTitle.value.trim() || defaultTitle();
  fill(
    title,
    reportHeading.value && span("kicker", reportHeading.value.kind),
    el("h2", {}, heading),
    span("detail", format.facts(heading !== caption.value && caption.value, `Printed ${today()}`)),
  );
  fill(owner, letterhead(site.value));
  fill(about, ...aboutMap(ratio));
  // The words depend on the map's size, and the map has the room that they leave. If they could shrink, it might never settle.
  about.style.minHeight = `${about.offsetHeight}px`;
}

export function turnPage(orientation: Orientation): void {
  paperStyle.replaceSync(`@page { size: ${orientation} }`);
  document.body.dataset.page = orientation;
  about.style.minHeight = "";
}

export function showPage(orientation: Orientation): void {
  const frame = part("frame");
  const legend = part("legend");
  frame.replaceWith(framePlace);
  legend.replaceWith(legendPlace);
  neatline.prepend(frame, legend);
  document.body.append(page);
  document.body.classList.add("printing");
  turnPage(orientation);
}

export function removePage(): void {
  framePlace.replaceWith(part("frame"));
  legendPlace.replaceWith(part("legend"));
  page.remove();
  document.body.classList.remove("printing");
  delete document.body.dataset.page;
  paperStyle.replaceSync("");
}
