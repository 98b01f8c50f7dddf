// The HTML that puts the present view in another page.

import { embeddedLink } from "../core/embed";
import { site } from "../core/site";

const ENTITIES: Partial<Record<string, string>> = { "&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;" };

const escaped = (text: string): string => text.replace(/[&"<>]/g, (mark) => ENTITIES[mark] ?? mark);

export function embedCode(link: string): string {
  const identity = `src="${escaped(embeddedLink(link))}" title="${escaped(site.value.title)}"`;
  return `<iframe ${identity} width="100%" height="480" style="border: 0" loading="lazy"></iframe>`;
}
