import { el } from "./dom";

/** The browser reads a blob after the click on its link has returned, so it is kept for this long. */
const BLOB_LIFETIME_MS = 60_000;

/** Hands a file to the browser's downloads. The browser replaces what a file's name may not hold. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFETIME_MS);
}
