// Status: the mirrors, the scrub, the size of each theme and the latest loads.

import { el, fill, note } from "../../core/dom";
import type { Page } from "../page";
import { askStatus, followStatus } from "../status/report";

export function show({ root, actions, signal }: Page): void {
  const state = el("div", { role: "status" });
  fill(actions, state);
  const withheld = (): HTMLElement => note("Your sign-in has ended, so details are hidden. Reload to sign in again.");
  followStatus({ state, body: root, read: askStatus, withheld, signal });
}
