// What a page is given, and how it links to others. An address is `#/NAME?QUERY`.

import { url } from "../core/server";
import type { Session } from "./server/session";

export type PageName =
  "upload" | "jobs" | "scenes" | "place" | "themes" | "overlays" | "site" | "history" | "share" | "status";

export interface Page {
  /** Empty, and below the heading. The class `wide` lifts its limit of width. */
  root: HTMLElement;
  /** Beside the heading. */
  actions: HTMLElement;
  query: URLSearchParams;
  /** Aborted when the page is left. */
  signal: AbortSignal;
  session: Session;
}

export type PageQuery = Record<string, string | number | undefined>;

function search(query: PageQuery): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text && `?${text}`;
}

export const pageLink = (name: PageName, query: PageQuery = {}): string => `#/${name}${search(query)}`;

export function goTo(name: PageName, query?: PageQuery): void {
  location.hash = pageLink(name, query);
}

export function address(): { name: string; query: URLSearchParams } {
  const [, name = "", query = ""] = /^#\/([^?]*)(.*)$/.exec(location.hash) ?? [];
  return { name, query: new URLSearchParams(query) };
}

/** Puts the page's state into the address, without showing the page anew. */
export function rememberQuery(query: PageQuery): void {
  history.replaceState(null, "", `#/${address().name}${search(query)}`);
}

/** The map, where the cookie shows the private themes. `hash` is as in `#layers=acme-ortho`. */
export const mapLink = (hash = ""): string => url("", { token: undefined }) + hash;
