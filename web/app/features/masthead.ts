// The site's own name, logo and line, in a bar across the top of the map. Without them, Terra's mark heads the rail.

import { logoOf, showInTab } from "../core/brand";
import { el, fill, note, part } from "../core/dom";
import { isEmbedded } from "../core/embed";
import { poll } from "../core/server";
import { watch } from "../core/signal";
import { isBranded, refreshSite, site } from "../core/site";

const POLL_SECONDS = 10;

export function startMasthead(): void {
  document.body.classList.toggle("embedded", isEmbedded);
  watch([site], () => {
    const { title, about } = site.value;
    document.body.classList.toggle("branded", isBranded(site.value) && !isEmbedded);
    const heading = el("h1", {}, logoOf(site.value), el("span", { title }, title));
    fill(part("brand"), heading, about !== null && Object.assign(note(about), { title: about }));
    showInTab(site.value);
  });
  setTimeout(() => poll(POLL_SECONDS, refreshSite), POLL_SECONDS * 1000);
}
