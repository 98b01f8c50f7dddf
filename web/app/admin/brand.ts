// The site's own name and logo, at the head of the console's menu.

import "../styles/brand.css";

import { logoOf, showInTab } from "../core/brand";
import { el, fill, part } from "../core/dom";
import type { Site } from "../core/replies";

export function showBrand(site: Site): void {
  fill(part("brand"), logoOf(site), el("span", { title: site.title }, site.title));
  showInTab(site);
}
