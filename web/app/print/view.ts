// The print view: the page as it will be printed, with a map that can still be moved. It is one step for Back.

import "../styles/print-view.css";

import { part } from "../core/dom";
import { watch } from "../core/signal";
import {
  camera,
  caption,
  inView,
  isPrinting,
  nameCredits,
  overlayCredits,
  panel,
  type PanelName,
  timelineMotion,
  units,
} from "../core/state";
import { map } from "../map/map";
import { isPhone } from "../map/travel";
import { defaultTitle, describePage, page, removePage, reportHeading, showPage, turnPage, typedTitle } from "./page";
import { currentRatio, keepScaleRound } from "./round-scale";
import { orientation, toolbar } from "./toolbar";
import { visibleLayersAnswer } from "./visible";

const HISTORY_STATE = "print view";
const SCREEN_MARGIN_PIXELS = 48;
/** Lines and labels are drawn at least this finely, or they would be soft on paper. */
const PAPER_PIXEL_RATIO = 2;

/** The entry that the print view adds to the history is left by going back, which takes a moment. */
let stage: "closed" | "open" | "closing" = "closed";
let panelBefore: PanelName | null = null;
/** A typed title is offered again only for a page of the same place or shape. */
const typedTitles = new Map<string, string>();
let subject = "";

const tools = toolbar(leave);

/** The page is laid out at the paper's size on any screen, and only its preview shrinks. */
function fitPreview(): void {
  turnPage(reportHeading.value ? "landscape" : orientation.value);
  const zoom = Math.min((document.documentElement.clientWidth - SCREEN_MARGIN_PIXELS) / page.offsetWidth, 1);
  page.style.setProperty("--preview-zoom", String(zoom));
  map.updateSize();
}

function leave(): void {
  if (stage !== "open") return;
  stage = "closing";
  history.back();
}

/** Going back has by now restored the view that the link holds. */
function close(): void {
  if (stage === "closed") return;
  stage = "closed";
  typedTitles.set(subject, typedTitle.value);
  typedTitle.set("");
  tools.remove();
  page.style.removeProperty("--preview-zoom");
  removePage();
  map.setPixelRatio(devicePixelRatio);
  map.updateSize();
  isPrinting.set(false);
  panel.set(panelBefore);
  part("map").focus();
}

export function open(): void {
  if (stage !== "closed") return;
  stage = "open";
  panelBefore = panel.value;
  panel.set(null);
  timelineMotion.set("still");
  isPrinting.set(true);
  history.pushState(HISTORY_STATE, "", location.href);
  subject = defaultTitle();
  typedTitle.set(typedTitles.get(subject) ?? "");

  document.body.append(tools);
  showPage(orientation.value);
  map.setPixelRatio(Math.max(devicePixelRatio, PAPER_PIXEL_RATIO));
  fitPreview();
  tools.querySelector<HTMLElement>("[name=Print]")?.focus();
}

function whileOpen(action: () => void): () => void {
  return () => {
    // Going back restores the link's view before `close` hears of it.
    if (stage === "open" && history.state === HISTORY_STATE) action();
  };
}

const describe = (): void => describePage(currentRatio());

// Phones print on upright paper unless they are told otherwise.
orientation.set(isPhone() ? "portrait" : "landscape");
watch([orientation, reportHeading], whileOpen(fitPreview));
watch([isPrinting, camera, units], whileOpen(keepScaleRound));
watch(
  [
    isPrinting,
    camera,
    units,
    caption,
    typedTitle,
    reportHeading,
    visibleLayersAnswer,
    inView,
    nameCredits,
    overlayCredits,
  ],
  whileOpen(describe),
);
addEventListener("resize", whileOpen(fitPreview));
addEventListener("popstate", close);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") leave();
});
