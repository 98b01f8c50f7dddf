// The HTML that puts the present view in another page.

import { el } from "../core/dom";
import { embeddedLink } from "../core/embed";
import { site } from "../core/site";

/** The element is never put in this page, so it loads nothing. The browser does the escaping. */
export function embedCode(link: string): string {
  const frame = el("iframe", { src: embeddedLink(link), title: site.value.title, width: "100%", height: "480" });
  frame.style.border = "0";
  frame.loading = "lazy";
  return frame.outerHTML;
}
