// Modal dialogs.

import { X } from "lucide";
import { button, type Child, div, el, iconButton } from "../../core/dom";
import { row } from "./layout";

/** It opens at once, and leaves the page when it is closed. */
export function dialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = iconButton("Close", X, () => element.close());
  const heading = div("heading", el("h2", {}, title), close);
  const element: HTMLDialogElement = el("dialog", { ariaLabel: title }, heading, div("content", ...children));
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  element.querySelector<HTMLElement>(".content :is(input, select, textarea)")?.focus();
  return element;
}

/** Asks before something is taken away. */
export function confirmed(title: string, verb: string, ...children: Child[]): Promise<boolean> {
  const agree = button(verb, () => element.close(verb), undefined, "button danger");
  const cancel = button("Cancel", () => element.close());
  const element = dialog(title, ...children, row(agree, cancel));
  cancel.focus();
  return new Promise((resolve) => element.addEventListener("close", () => resolve(element.returnValue === verb)));
}
