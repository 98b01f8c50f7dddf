// Search as you type: an ARIA combobox over the gazetteer and the scenes.

import { Search, X } from "lucide";
import { div, el, fill, icon, iconButton, part, span, withCode } from "../core/dom";
import { ask, messageOf } from "../core/server";
import { latestOnly } from "../core/signal";
import { camera, pin } from "../core/state";
import { isTyping } from "./keys";
import { placeResult, type Result, sceneResult } from "./search-results";

const PLACES = 7;
const SCENES = 4;
/** Fewer characters are in most files' names. */
const MIN_SCENE_QUERY_CHARACTERS = 3;
/** The server's limit. */
const MAX_QUERY_CHARACTERS = 200;

function option({ name, detail, shape, hasImagery }: Result, index: number): HTMLElement {
  return el(
    "li",
    { id: `result-${index}`, role: "option" },
    icon(shape),
    div("text", span("name", name), span("detail", detail)),
    hasImagery && span("badge", "Imagery"),
  );
}

async function findScenes(q: string, signal: AbortSignal): Promise<Result[]> {
  if (q.length < MIN_SCENE_QUERY_CHARACTERS) return [];
  return (await ask("scenes", { q, limit: SCENES }, signal)).features.map(sceneResult);
}

export function startSearch(): void {
  const input = el("input", {
    type: "search",
    role: "combobox",
    ariaLabel: "Search for a place, coordinates or a scene",
    placeholder: "Search places, coordinates or scenes",
    ariaAutoComplete: "list",
    autocomplete: "off",
    spellcheck: false,
    enterKeyHint: "search",
    maxLength: MAX_QUERY_CHARACTERS,
  });
  const list = el("ul", { id: "results", role: "listbox", ariaLabel: "Results" });
  const message = el("p", { role: "status" });
  const dropdown = div("dropdown", list, message);
  const clear = iconButton("Clear the search", X, () => {
    input.value = "";
    if (pin.value?.name) pin.set(null);
    input.focus();
    search();
  });
  input.setAttribute("aria-controls", list.id);
  fill(part("search"), div("field", icon(Search), input, clear), dropdown);

  let results: Result[] = [];
  /** The text that `results` answers; Enter must not take a result for text typed since. */
  let answered = "";
  let active = 0;

  function show(isOpen: boolean): void {
    clear.hidden = input.value === "";
    list.hidden = results.length === 0;
    dropdown.hidden = !isOpen || (list.hidden && !message.textContent);
    input.ariaExpanded = String(isOpen && results.length > 0);
    for (const [index, item] of [...list.children].entries()) item.ariaSelected = String(index === active);
    if (isOpen && results.length > 0) input.setAttribute("aria-activedescendant", `result-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function present(found: Result[], text: string, activeIndex = 0): void {
    results = found;
    active = activeIndex;
    fill(
      list,
      ...found.map((result, index) => Object.assign(option(result, index), { onclick: () => choose(result) })),
    );
    fill(message, ...withCode(text));
    if (activeIndex === 0) dropdown.scrollTop = 0;
    show(document.activeElement === input);
  }

  function choose(result: Result | undefined): void {
    if (!result) return;
    input.value = result.name;
    input.blur();
    result.go();
  }

  const run = latestOnly((error) => present([], messageOf(error)));
  function search(choosesFirst = false): void {
    const q = input.value.trim();
    clear.hidden = input.value === "";
    run(async (signal) => {
      const reply = q ? await ask("places", { q, near: camera.value.center, limit: PLACES }, signal) : undefined;
      const places = reply?.features.map(placeResult) ?? [];
      // The first search of many scenes takes a while, and places do not wait for it.
      if (places.length > 0) {
        answered = q;
        present(places, "");
        if (choosesFirst) return choose(places[0]);
      }
      const found = [...places, ...(await findScenes(q, signal))];
      answered = q;
      const nothing = q && found.length === 0 ? (reply?.notice ?? `No place or scene matches “${q}”.`) : "";
      present(found, nothing, places.length > 0 ? active : 0);
      if (choosesFirst) choose(found[0]);
    });
  }

  input.oninput = () => search();
  input.onfocus = () => {
    // The next search is typed over the last.
    input.select();
    search();
  };
  input.onblur = () => show(false);
  // The input keeps the focus, or the list would close before the click lands.
  dropdown.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      if (answered === input.value.trim()) choose(results[active]);
      else search(true);
    } else if (event.key === "Escape" && !dropdown.hidden) {
      show(false);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const direction = event.key === "ArrowDown" ? 1 : -1;
      // The first press only opens the list.
      const step = dropdown.hidden ? 0 : direction;
      active = (active + step + results.length) % Math.max(results.length, 1);
      show(true);
      list.children[active]?.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event)) return;
    event.preventDefault();
    input.focus();
  });
  show(false);
}
