// Shows the page that the address names, under its heading.

import { div, el, fill, part } from "../core/dom";
import { reasonOf } from "../core/server";
import { currentEntry, moduleOf } from "./contents";
import { address, pageLink } from "./page";
import type { Session } from "./server/session";
import { problem } from "./ui/layout";

export async function showPage(session: Session, signal: AbortSignal): Promise<void> {
  const entry = currentEntry(session);
  if (entry.name !== address().name) history.replaceState(null, "", pageLink(entry.name));
  document.title = `${entry.title} · Console`;

  const heading = el("h1", { tabIndex: -1 }, entry.title);
  const actions = div("row");
  const root = div("content");
  const holder = part("page");
  holder.className = "";
  holder.ariaBusy = "true";
  fill(holder, div("heading", heading, actions), root);
  // A screen reader then says where the link has led.
  heading.focus();
  try {
    const module = await moduleOf(entry);
    if (!signal.aborted) await module.show({ root, actions, query: address().query, signal, session });
  } catch (error) {
    fill(root, problem(reasonOf(error)));
  }
  if (!signal.aborted) holder.ariaBusy = "false";
}
