// The site's own name and logo, as pages and printed sheets show them.

import { type Child, div, el, span } from "./dom";
import type { Site } from "./replies";
import { isBranded, logoUrl } from "./site";

const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]");
/** Terra's own. */
const DEFAULT_LOGO = icon?.href ?? "";

/** As an image, an SVG file runs no script. */
export function logoOf(site: Site): HTMLImageElement {
  const own = logoUrl(site);
  return el("img", { className: own ? "own-logo" : "", src: own ?? DEFAULT_LOGO, alt: "" });
}

export function showInTab(site: Site): void {
  if (icon) icon.href = logoUrl(site) ?? DEFAULT_LOGO;
}

/** For the head of a page. Nothing, on a site that has no name of its own. */
export const letterhead = (site: Site): Child =>
  isBranded(site) && div("letterhead", site.logo_version !== null && logoOf(site), span("name", site.title));
