// The scenes over a point, each with its thumbnail, and filters where there are many.

import { FileText } from "lucide";
import { type Choice, div, el, fill, icon, note, select, span } from "../core/dom";
import * as format from "../core/format";
import type { Scene } from "../core/replies";
import { alone, firstFields, HOW_PLACED, isRough, previewUrl, recordUrl } from "../core/scene";
import { label, showInStack, themeLabel } from "../core/selection";
import { showOn } from "../map/sides";
import { scenesShown, sideOfPin } from "./at-pin";

const MAX_UNFILTERED = 4;
const THUMBNAIL_PIXELS = 160;
const FIELDS_SHOWN = 3;
const ANY = "";

export interface SceneList {
  element: HTMLElement;
  /** Brings the marks of what is on show up to date. */
  update: () => void;
}

const vintageOf = ({ properties }: Scene): string => `${properties.theme}@${properties.vintage}`;

const yearOf = ({ properties }: Scene): string =>
  format.years([properties.captured ?? properties.vintage]) || "Undated";

function mentions({ properties }: Scene, text: string): boolean {
  const all = [properties.name, properties.attribution, ...Object.entries(properties.fields).flat()].join(" ");
  const words = text.toLowerCase().split(/\s+/);
  return words.every((word) => all.toLowerCase().includes(word));
}

function showAtPin(selection: string): void {
  if (sideOfPin() === "left") showOn("left", selection);
  else showInStack(selection);
}

/** A click shows the scene's vintage if the scene is on top there, and otherwise the scene by itself. */
function card(scene: Scene, isOnTop: boolean, badge: HTMLElement): HTMLElement {
  const { name, captured, vintage, resolution_m, attribution } = scene.properties;
  const date = captured !== vintage && captured !== null && `Captured ${captured}`;
  const fields = firstFields(scene, FIELDS_SHOWN);
  const text = div(
    "text",
    span("name", label(vintageOf(scene))),
    span("detail", format.facts(date, `${format.resolution(resolution_m)} per pixel`, attribution)),
    span("detail file", name),
    isRough(scene) && el("span", { className: "detail rough", title: HOW_PLACED.rough }, "Roughly placed"),
    fields !== "" && span("detail file", fields),
  );
  const show = (): void => showAtPin(isOnTop ? vintageOf(scene) : alone(scene));
  const showAlone = (): void => showAtPin(alone(scene));
  const picture = el("img", { loading: "lazy", alt: "", src: previewUrl(scene, THUMBNAIL_PIXELS) });
  const byItself = { ariaLabel: `Show ${name} by itself`, title: "Show it by itself", onclick: showAlone };
  const record = { ariaLabel: `Record of ${name}`, title: "Its record", href: recordUrl(scene) };
  return el(
    "li",
    { className: "scene" },
    el("button", { type: "button", className: "thumbnail", ...byItself }, picture),
    el("button", { type: "button", className: "card", onclick: show }, text),
    div("aside", badge, el("a", { className: "icon-button", ...record }, icon(FileText))),
  );
}

/** `null` where there is nothing to choose between. */
function filterMenu(name: string, any: string, choices: Choice[], choose: (value: string) => void): HTMLElement | null {
  const distinct = [...new Map(choices)];
  return distinct.length > 1 ? select(name, [[ANY, any], ...distinct], ANY, choose) : null;
}

/** Within each theme, `scenes` has the one on top first. */
export function sceneList(scenes: Scene[]): SceneList {
  const rows = scenes.map((scene) => {
    const badge = span("badge", "Shown");
    const isOnTop = scenes.find((other) => vintageOf(other) === vintageOf(scene)) === scene;
    return { scene, badge, item: card(scene, isOnTop, badge) };
  });
  const update = (): void => {
    const visible = scenesShown().map(({ id }) => id);
    for (const { scene, badge } of rows) badge.hidden = !visible.includes(scene.id);
  };
  update();

  const wanted = { text: "", theme: ANY, year: ANY };
  const tally = note();
  const filter = (change: Partial<typeof wanted>): void => {
    Object.assign(wanted, change);
    for (const { scene, item } of rows) {
      const isOfTheme = [ANY, scene.properties.theme].includes(wanted.theme);
      item.hidden = !(isOfTheme && [ANY, yearOf(scene)].includes(wanted.year) && mentions(scene, wanted.text));
    }
    fill(tally, `${rows.filter(({ item }) => !item.hidden).length} of ${format.count(rows.length, "scene")}`);
  };
  filter({});

  const words = el("input", { type: "search", ariaLabel: "Filter by name or field", placeholder: "Name or field" });
  words.oninput = () => filter({ text: words.value });
  const themes = scenes.map(({ properties }): Choice => [properties.theme, themeLabel(properties.theme)]);
  const years = scenes.map(yearOf).sort();
  const filters = div(
    "filters",
    words,
    filterMenu("Filter by theme", "Any theme", themes, (theme) => filter({ theme })),
    filterMenu(
      "Filter by year",
      "Any year",
      years.map((year): Choice => [year, year]),
      (year) => filter({ year }),
    ),
    tally,
  );
  const list = el("ul", { className: "cards" }, ...rows.map(({ item }) => item));
  return { element: el("div", {}, scenes.length > MAX_UNFILTERED && filters, list), update };
}
