// Every piece of the page is built here from nodes, never from HTML, so names from data are always text.

import { createElement, type IconNode } from "lucide";

export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

const present = (children: Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== null && child !== undefined);

export function el<K extends keyof Tags>(tag: K, properties: Partial<Tags[K]> = {}, ...children: Child[]): Tags[K] {
  const element = document.createElement(tag);
  element.append(...present(children));
  return Object.assign(element, properties);
}

export const div = (className: string, ...children: Child[]): HTMLDivElement => el("div", { className }, ...children);
export const span = (className: string, ...children: Child[]): HTMLElement => el("span", { className }, ...children);
export const note = (...children: Child[]): HTMLElement => el("p", { className: "note" }, ...children);
export const icon = (shape: IconNode): SVGElement => createElement(shape, { "aria-hidden": "true", class: "icon" });

/** The server's words. What it sets between backticks is shown as code. */
export const withCode = (text: string): Child[] =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? el("code", {}, piece) : piece));

export function button(label: string, onclick: () => void, shape?: IconNode, className = "button"): HTMLButtonElement {
  return el("button", { type: "button", name: label, className, onclick }, shape && icon(shape), label);
}

export function iconButton(label: string, shape: IconNode, onclick: () => void): HTMLButtonElement {
  const properties = { name: label, ariaLabel: label, title: label, className: "icon-button", onclick };
  return el("button", { type: "button", ...properties }, icon(shape));
}

export type Choice = readonly [value: string, label: string];

export function select(label: string, choices: Choice[], value: string, choose: (value: string) => void): HTMLElement {
  const options = choices.map(([value, label]) => el("option", { value }, label));
  const menu = el("select", { name: label, ariaLabel: label, value }, ...options);
  menu.onchange = () => choose(menu.value);
  return menu;
}

/** A row of radio buttons, which browsers already step through with the arrow keys. */
export function radios(label: string, choices: Choice[], chosen: string, choose: (value: string) => void): HTMLElement {
  const options = choices.map(([value, text]) => {
    const properties = { name: label, value, checked: value === chosen, onchange: () => choose(value) };
    return el("label", {}, el("input", { type: "radio", ...properties }), el("span", {}, text));
  });
  return el("div", { className: "choices", role: "radiogroup", ariaLabel: label }, ...options);
}

export function checkbox(label: string, checked: boolean, toggle: (checked: boolean) => void): HTMLElement {
  const input = el("input", { type: "checkbox", name: label, checked });
  input.onchange = () => toggle(input.checked);
  return el("label", { className: "check" }, input, el("span", {}, label));
}

/** Replaces the children, and hands the keyboard's focus to the control that has the same name as the one that had it. */
export function fill(parent: Element, ...children: Child[]): void {
  const name = parent.contains(document.activeElement) && document.activeElement?.getAttribute("name");
  parent.replaceChildren(...present(children));
  if (!name) return;
  const successor = `[name="${CSS.escape(name)}"]:not([type=radio]:not(:checked))`;
  parent.querySelector<HTMLElement>(successor)?.focus({ preventScroll: true });
}

/** An element that the page's HTML provides. */
export function part(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}
