// The map in an iframe. The wheel and one finger are left to scroll the page around it.

import "../styles/embedded.css";

import { ExternalLink } from "lucide";
import { el, icon, part, span } from "../core/dom";
import { fullMapLink } from "../core/embed";
import { watch } from "../core/signal";
import { site } from "../core/site";
import { link } from "./link";

const HINT_MS = 1500;
const ZOOM_KEY = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

function showHints(): void {
  const hint = el("p", { id: "gesture-hint", hidden: true });
  part("frame").append(hint);
  let timer: number | undefined;
  const show = (text?: string): void => {
    hint.textContent = text ?? "";
    hint.hidden = text === undefined;
    clearTimeout(timer);
    timer = setTimeout(() => (hint.hidden = true), HINT_MS);
  };
  const onWheel = ({ ctrlKey, metaKey }: WheelEvent): void =>
    show(ctrlKey || metaKey ? undefined : `Hold ${ZOOM_KEY} and scroll to zoom the map`);
  const onTouch = ({ touches }: TouchEvent): void =>
    show(touches.length > 1 ? undefined : "Use two fingers to move the map");
  part("map").addEventListener("wheel", onWheel, { passive: true });
  part("map").addEventListener("touchmove", onTouch, { passive: true });
}

function offerFullMap(): void {
  const label = span("", "Full map");
  const opener = el("a", { id: "full-map", className: "button" }, icon(ExternalLink), label);
  part("frame").before(opener);
  watch([link, site], () => {
    opener.href = fullMapLink(link.value);
    opener.title = `Open this view in ${site.value.title}`;
  });
}

export function startEmbedded(): void {
  // A link that was followed in the iframe would be a step in the history of the page around it.
  document.head.append(el("base", { target: "_blank" }));
  showHints();
  offerFullMap();
}
