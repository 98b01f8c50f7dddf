// A list that may have thousands of entries, of which only the first are built until more are asked for.

import { button, div, el } from "../../core/dom";
import { number } from "../../core/format";

const MIN_STEP = 48;

/** `entry` gives an `li`. */
export function longList<T>(label: string, items: T[], first: number, entry: (item: T) => HTMLElement): HTMLElement {
  const list = el("ul", { ariaLabel: label });
  const showUpTo = (end: number): void => {
    list.append(...items.slice(list.childElementCount, end).map(entry));
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === items.length;
  };
  const showMore = (): void => showUpTo(list.childElementCount + Math.max(list.childElementCount, MIN_STEP));
  const more = button("Show more", showMore, undefined, "button quiet");
  showUpTo(first);
  return div("long-list", list, more);
}
