// Lists that may be too long to show whole: cut short, or a page at a time.

import { ChevronLeft, ChevronRight } from "lucide";
import { type Child, div, el, iconButton, span } from "../../core/dom";
import * as format from "../../core/format";

const MAX_ITEMS_SHOWN = 8;

/** The first few of `total` items, and a count of the rest. False if there are none. */
export function shortList(items: Child[], total = items.length): HTMLElement | false {
  const shown = items.slice(0, MAX_ITEMS_SHOWN);
  const rest = total > shown.length && el("li", {}, `and ${format.number(total - shown.length)} more`);
  return total > 0 && el("ul", { className: "short-list" }, ...shown.map((item) => el("li", {}, item)), rest);
}

export interface Paging {
  /** Such as "51–100 of 2,400". */
  text: string;
  /** Each is left out where there is no such page. */
  previous?: () => void;
  next?: () => void;
}

export function pager({ text, previous, next }: Paging): HTMLElement {
  const step = (label: string, shape: typeof ChevronLeft, go?: () => void): HTMLElement =>
    Object.assign(
      iconButton(label, shape, () => go?.()),
      { ariaDisabled: String(!go) },
    );
  const hasPages = previous !== undefined || next !== undefined;
  return div(
    "pager",
    span("detail", text),
    hasPages && step("Previous page", ChevronLeft, previous),
    hasPages && step("Next page", ChevronRight, next),
  );
}
