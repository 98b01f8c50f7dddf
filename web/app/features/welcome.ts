// What an empty warehouse shows.

import { copyable } from "../core/copyable";
import { el, fill, note, part } from "../core/dom";
import { watch } from "../core/signal";
import { themes } from "../core/state";

export function startWelcome(): void {
  const card = part("welcome");
  fill(
    card,
    el("h2", {}, "No imagery yet"),
    note(
      "Point Terra at a folder of aerial photos, topo maps or elevation models. They appear here as soon as the load ends.",
    ),
    copyable("Load imagery", "terra load FOLDER"),
    copyable("Add place names", "terra places import cities500.zip"),
    note("Run these in the folder where the server was started, or give them the same --warehouse."),
  );
  watch([themes], () => (card.hidden = themes.value.length > 0));
}
