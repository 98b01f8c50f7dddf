// The command that would do what a page does.

import { copyable } from "../../core/copyable";
import { el } from "../../core/dom";

export const sameCommand = (command: string): HTMLElement =>
  el("details", { className: "command" }, el("summary", {}, "Same as a command"), copyable("Command", command));
