// The search box and menus above the table of scenes.

import { type Choice, div, el, fill, select } from "../../../core/dom";
import * as format from "../../../core/format";
import type { OwnTheme } from "../../server/catalog";
import { input } from "../../ui/form";

const TYPING_PAUSE_MS = 250;
const PLACINGS: Choice[] = [
  ["", "Placed in any way"],
  ["file", "By its file"],
  ["points", "By control points"],
  ["matched", "By matching"],
  ["rough", "Roughly"],
];

export class Filters {
  readonly element: HTMLElement;
  readonly #words: HTMLInputElement;
  readonly #menus = div("menus");
  #themes: OwnTheme[] = [];
  #theme: string;
  #vintage: string;
  #placed: string;

  constructor(
    query: URLSearchParams,
    private readonly onChange: () => void,
  ) {
    const [theme = "", vintage = ""] = (query.get("theme") ?? "").split("@");
    this.#theme = theme;
    this.#vintage = vintage;
    this.#placed = query.get("placed") ?? "";
    const placeholder = "Search names and fields";
    this.#words = input("q", { type: "search", value: query.get("q") ?? "", placeholder, ariaLabel: "Search scenes" });
    let timer: number | undefined;
    this.#words.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(onChange, TYPING_PAUSE_MS);
    };
    this.element = el("div", { className: "scene-filters", role: "search" }, this.#words, this.#menus);
  }

  /** Those that are set, as the server and the page's address take them. */
  get query(): { q?: string; theme?: string; placed?: string } {
    const theme = this.#vintage ? `${this.#theme}@${this.#vintage}` : this.#theme;
    const pairs = Object.entries({ q: this.#words.value.trim(), theme, placed: this.#placed });
    return Object.fromEntries(pairs.filter(([, value]) => value !== ""));
  }

  /** A theme or date that is no longer there stops being a filter. */
  offer(themes: OwnTheme[]): void {
    this.#themes = themes;
    const theme = themes.find(({ name }) => name === this.#theme);
    if (!theme) this.#theme = "";
    if (!theme?.vintages.includes(this.#vintage)) this.#vintage = "";

    const names = themes.map(({ name, title }): Choice => [name, title ?? name]);
    const dates = (theme?.vintages ?? []).toReversed().map((date): Choice => [date, format.vintage(date)]);
    fill(
      this.#menus,
      this.#menu("Theme", [["", "All themes"], ...names], this.#theme, (name) => (this.#theme = name)),
      theme && this.#menu("Date", [["", "All dates"], ...dates], this.#vintage, (date) => (this.#vintage = date)),
      this.#menu("Placed", PLACINGS, this.#placed, (placed) => (this.#placed = placed)),
    );
  }

  #menu(label: string, choices: Choice[], chosen: string, keep: (value: string) => void): HTMLElement {
    return select(label, choices, chosen, (value) => {
      keep(value);
      this.offer(this.#themes);
      this.onChange();
    });
  }
}
