// Brief messages, seen and announced.

import { part } from "./dom";
import { messageOf, UNREACHABLE } from "./server";

const SHOWN_MS = 4000;
let timer: number | undefined;

export function toast(message: string): void {
  const element = part("toast");
  if (element.textContent !== message) element.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), SHOWN_MS);
}

/** For failures in the background. A server that is down has a standing banner of its own. */
export function complain(error: unknown): void {
  if (messageOf(error) !== UNREACHABLE) toast(messageOf(error));
}
