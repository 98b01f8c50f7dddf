import { fill } from "../core/dom";
import { reasonOf } from "../core/server";
import type { Page } from "./page";
import { problem } from "./ui/layout";

/** For work that lasts as long as its page is shown, and so must not hold the page's `show`. */
export function inBackground(work: Promise<void>, { root, signal }: Page): void {
  work.catch((error: unknown) => {
    if (!signal.aborted) fill(root, problem(reasonOf(error)));
  });
}
