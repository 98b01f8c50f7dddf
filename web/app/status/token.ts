// The status page's token. The browser's tab keeps an operator's, so a visit to the map and back does not lose it.

import { pageToken, url } from "../core/server";

/** Servers under different path prefixes share one origin's storage. */
const KEY = `terra operator ${url("", { token: undefined })}`;

export const firstToken = (): string | undefined => pageToken ?? sessionStorage.getItem(KEY) ?? undefined;

export function keepToken(token: string): void {
  sessionStorage.setItem(KEY, token);
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
}
