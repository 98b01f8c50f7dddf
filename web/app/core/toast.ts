// Brief messages, seen and announced.

import { part } from "./dom";
import { capitalised } from "./format";
import { messageOf, UnreachableError } from "./server";

const SHOWN_MS = 4000;
let timer: number | undefined;

export function toast(message: string): void {
  const element = part("toast");
  // The server's messages start in lower case.
  const text = capitalised(message);
  if (element.textContent !== text) element.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), SHOWN_MS);
}

/** For failures in the background. A server that is down has a standing banner of its own. */
export function complain(error: unknown): void {
  if (!(error instanceof UnreachableError)) toast(messageOf(error));
}
