// The card that stands in for the map when there is nothing to show. Anyone may see it, so it names no command.

import { type Child, div, el, fill, note, part } from "../core/dom";
import { url } from "../core/server";
import { watch } from "../core/signal";
import { isTokenRefused, themes } from "../core/state";

const linkButton = (label: string, path: string): HTMLElement =>
  div("actions", el("a", { className: "button", href: url(path, { token: undefined }) }, label));

const deadLink = (): Child[] => [
  el("h2", {}, "This link no longer works"),
  note("It has expired or been withdrawn. Go back to whoever sent it, and ask for a new link."),
  linkButton("Open the public map", ""),
];

/** A visitor cannot be told whether the warehouse is empty or all of it is private. */
const noImagery = (): Child[] => [
  el("h2", {}, "No imagery to show"),
  note("Private imagery opens only from a link that was made for you. Ask whoever runs this site for one."),
  note("If that is you, add imagery in the console. It appears here as soon as it is loaded."),
  linkButton("Open the console", "admin"),
];

export function startWelcome(): void {
  const card = part("welcome");
  watch([themes, isTokenRefused], () => {
    card.hidden = themes.value.length > 0 && !isTokenRefused.value;
    if (isTokenRefused.value) part("map").ariaBusy = "false";
    fill(card, ...(isTokenRefused.value ? deadLink() : noImagery()));
  });
}
