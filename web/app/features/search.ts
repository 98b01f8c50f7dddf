// Search as you type: an ARIA combobox over the gazetteer.

import { Building2, Crosshair, type IconNode, MapPin, Mountain, Search, Waves, X } from "lucide";
import { div, el, fill, icon, iconButton, part, span } from "../core/dom";
import * as format from "../core/format";
import { base, finestScale, showAsBase, themeName, vintagesOf } from "../core/selection";
import type { Place } from "../core/replies";
import { ask, messageOf } from "../core/server";
import { latestOnly } from "../core/signal";
import { camera, panel, pin } from "../core/state";
import { goTo, isPhone, scaleOfZoom } from "../map/travel";

const RESULTS = 7;
/** The server's limit. */
const MAX_QUERY_CHARACTERS = 200;
const ICONS: [RegExp, IconNode][] = [
  [/coordinates/, Crosshair],
  [/town|city|capital/, Building2],
  [/summit|mount|ridge|range|hill|peak/, Mountain],
  [/lake|stream|river|reservoir|bay|sea|spring|canal|falls/, Waves],
];

function goToPlace({ geometry, properties: { label, zoom, themes, kind } }: Place): void {
  const point = geometry.coordinates;
  const [covering] = themes;
  if (covering && !themes.includes(themeName(base()))) showAsBase(covering);
  // Come no closer than the imagery there can bear.
  const closest = covering ? finestScale(vintagesOf(base())) - 1 : -Infinity;
  pin.set({ point, name: kind === "coordinates" ? undefined : label });
  panel.set(isPhone() ? null : "here");
  // Once the panel has opened or closed, it is known which part of the map is left to see.
  queueMicrotask(() => {
    goTo({ center: point, scale: Math.max(scaleOfZoom(zoom, point), closest) });
    part("panel").focus({ preventScroll: true });
  });
}

function option({ properties: { name, label, kind, themes } }: Place, index: number): HTMLElement {
  const where = label.startsWith(name) ? label.slice(name.length).replace(/^, /, "") : label;
  return el(
    "li",
    { id: `result-${index}`, role: "option" },
    icon(ICONS.find(([kinds]) => kinds.test(kind))?.[1] ?? MapPin),
    div("text", span("name", name), span("detail", format.facts(kind !== "town" && format.capitalised(kind), where))),
    themes.length > 0 && span("badge", "Imagery"),
  );
}

export function startSearch(): void {
  const input = el("input", {
    type: "search",
    role: "combobox",
    ariaLabel: "Search for a place or coordinates",
    placeholder: "Search places or coordinates",
    ariaAutoComplete: "list",
    autocomplete: "off",
    spellcheck: false,
    enterKeyHint: "search",
    maxLength: MAX_QUERY_CHARACTERS,
  });
  const list = el("ul", { id: "results", role: "listbox", ariaLabel: "Places found" });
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

  let places: Place[] = [];
  /** The text that `places` answers; Enter must not take a result for text typed since. */
  let answered = "";
  let active = 0;

  function show(isOpen: boolean): void {
    clear.hidden = input.value === "";
    list.hidden = places.length === 0;
    dropdown.hidden = !isOpen || (list.hidden && !message.textContent);
    input.ariaExpanded = String(isOpen && places.length > 0);
    for (const [index, item] of [...list.children].entries()) item.ariaSelected = String(index === active);
    if (isOpen && places.length > 0) input.setAttribute("aria-activedescendant", `result-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function present(found: Place[], text: string): void {
    places = found;
    active = 0;
    fill(list, ...found.map((place, index) => Object.assign(option(place, index), { onclick: () => choose(place) })));
    message.textContent = text;
    show(document.activeElement === input);
  }

  function choose(place: Place | undefined): void {
    if (!place) return;
    input.value = place.properties.name;
    input.blur();
    goToPlace(place);
  }

  const run = latestOnly((error) => present([], messageOf(error)));
  function search(choosesFirst = false): void {
    const q = input.value.trim();
    clear.hidden = input.value === "";
    run(async (signal) => {
      const reply = q ? await ask("places", { q, near: camera.value.center, limit: RESULTS }, signal) : undefined;
      answered = q;
      if (reply?.features.length === 0) present([], reply.notice ?? `No place matches “${q}”.`);
      else present(reply?.features ?? [], "");
      if (choosesFirst) choose(places[0]);
    });
  }

  input.oninput = () => search();
  input.onfocus = () => search();
  input.onblur = () => show(false);
  // The input keeps the focus, or the list would close before the click lands.
  dropdown.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") {
      if (answered === input.value.trim()) choose(places[active]);
      else search(true);
    } else if (event.key === "Escape" && !dropdown.hidden) {
      show(false);
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const direction = event.key === "ArrowDown" ? 1 : -1;
      // The first press only opens the list.
      const step = dropdown.hidden ? 0 : direction;
      active = (active + step + places.length) % Math.max(places.length, 1);
      show(true);
    } else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  show(false);
}
