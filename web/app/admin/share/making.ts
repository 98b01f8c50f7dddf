// Makes a link, and shows its secret the one time that it can be seen.

import { Copy } from "lucide";
import { copyText } from "../../core/copyable";
import { button, div, el, fill, note } from "../../core/dom";
import { RefusalError } from "../server/call";
import { LOCKED, type MadeLink, makeLink, type NewLink } from "../server/links";
import { sameCommand } from "../ui/command";
import { dialog } from "../ui/dialog";
import { moment, row } from "../ui/layout";

const LOCAL_HOST = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
const ONLY_HERE =
  "This address works only on the computer that runs Terra. For others to reach it, see “Deployment” in the manual.";

/** Tries until no load is running, and says so in `waiting`. Each try waits on the server for a while. */
export async function makeWhenFree(link: NewLink, waiting: HTMLElement, signal: AbortSignal): Promise<MadeLink> {
  try {
    for (;;) {
      try {
        return await makeLink(link);
      } catch (error) {
        const isLocked = error instanceof RefusalError && error.status === LOCKED;
        if (!isLocked || signal.aborted) throw error;
        fill(waiting, "Another change is under way. Stay here, and the link will be made as soon as that ends.");
      }
    }
  } finally {
    fill(waiting);
  }
}

export const waitingNote = (): HTMLElement => el("p", { className: "note waiting", role: "status" });

/** `effect` completes "Anyone who has it can". */
export function showOnce(holder: string, made: MadeLink, effect: string): void {
  const until = made.expires === null ? "until it is revoked" : `until ${moment(made.expires)}`;
  const link = el("code", {}, made.link);
  const outcome = el("span", { className: "note", role: "status" });
  async function copyLink(): Promise<void> {
    fill(outcome, (await copyText(link)) ? "Copied" : "It is selected: copy it from there.");
  }
  const copy = button("Copy link", () => void copyLink(), Copy, "button primary");
  const done = button("Done", () => shown.close());
  const shown = dialog(
    `Link for ${holder.trim()}`,
    el("p", {}, `Anyone who has it can ${effect}, ${until}.`),
    div("copyable", link),
    note("Copy it now. Terra does not keep it, so it cannot be shown again."),
    LOCAL_HOST.test(new URL(made.link).hostname) && note(ONLY_HERE),
    sameCommand(made.command),
    row(copy, done, outcome),
  );
  copy.focus();
}
