// The form by which every page of Manage makes a change: its fields, the command that would do the same, what it
// would do, and then the job itself.

import "./manage.css";

import { button, checkbox, type Child, div, el, fill, note } from "../../core/dom";
import { messageOf } from "../../core/server";
import { latestOnly } from "../../core/signal";
import { toast } from "../../core/toast";
import { runJob, succeeded } from "../jobs/run";
import { type Job, type JobRequest, readCommand } from "../server/jobs";
import { sameCommand } from "../ui/command";
import { dialog } from "../ui/dialog";
import { problem } from "../ui/layout";

/** The command is asked for once typing has paused. */
const TYPING_PAUSE_MS = 400;

/** The refusals that a person may overrule, each by the flag that the command's message names. */
const OVERRULES = [
  { key: "force", label: "Go ahead, although it leaves a hole in the imagery" },
  { key: "publish", label: "Go ahead, although it shows private scenes to everyone" },
] as const;

export interface Change {
  /** On the button that makes the change. */
  verb: string;
  isDestructive?: boolean;
  fields?: Child[];
  /** What the fields say now, or undefined if they change nothing. It throws a message that is fit to show. */
  request: () => JobRequest | undefined;
  /** Whether this request is shown as a dry run before it may be made. */
  needsPreview?: (request: JobRequest) => boolean;
  /** What a dry run would do. */
  preview?: (job: Job) => Child[];
  /** What a person should read before the form goes away, such as rejects. Nothing, if all went as foreseen. */
  remarks?: (job: Job) => Child[];
  /** Said once it is done. */
  done: string;
}

class ChangeForm {
  readonly element: HTMLFormElement;
  readonly #fields: HTMLFieldSetElement;
  readonly #outcome = el("div", { className: "outcome", ariaLive: "polite" });
  readonly #job = div("job-host");
  readonly #overrules = div("overrules");
  readonly #command = div("command-host");
  readonly #submit = el("button", { type: "submit" });
  readonly #overruled: Record<string, boolean> = {};
  readonly #askCommand = latestOnly(() => fill(this.#command));
  /** The request, as JSON, whose dry run is on show. */
  #previewed: string | undefined;
  #timer: number | undefined;

  constructor(
    private readonly change: Change,
    private readonly onDone: (remarks: Child[]) => void,
    private readonly otherButton?: HTMLElement,
  ) {
    this.#fields = el("fieldset", { className: "change-fields" }, ...(change.fields ?? []));
    const buttons = div("change-buttons", this.#submit, otherButton);
    const parts = [this.#fields, this.#outcome, this.#job, this.#overrules, this.#command, buttons];
    this.element = el("form", { className: "change" }, ...parts);
    this.element.oninput = () => this.#edited();
    this.element.onsubmit = (event) => {
      event.preventDefault();
      void this.#go();
    };
    this.#edited();
    // With nothing to fill in, there is no reason to wait before saying what it would do.
    if (!change.fields && this.#isPreviewNext(this.#requestIfValid())) void this.#go();
  }

  #request(): JobRequest | undefined {
    const request = this.change.request();
    return request && { ...request, ...this.#overruled };
  }

  #requestIfValid(): JobRequest | undefined {
    try {
      return this.#request();
    } catch {
      // The fault is named when the form is sent, and not at each letter.
      return undefined;
    }
  }

  #isPreviewNext(request: JobRequest | undefined): boolean {
    const { preview, needsPreview } = this.change;
    if (!preview) return false;
    if (!request) return !needsPreview;
    return (needsPreview?.(request) ?? true) && this.#previewed !== JSON.stringify(request);
  }

  #edited(): void {
    this.#previewed = undefined;
    fill(this.#outcome);
    fill(this.#job);
    this.#nameButton();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#showCommand(), this.#timer === undefined ? 0 : TYPING_PAUSE_MS);
  }

  #nameButton(): void {
    const isPreview = this.#isPreviewNext(this.#requestIfValid());
    this.#submit.textContent = isPreview ? "Preview" : this.change.verb;
    this.#submit.className = this.change.isDestructive && !isPreview ? "button danger" : "button primary";
  }

  #showCommand(): void {
    const request = this.#requestIfValid();
    if (!this.element.isConnected) return;
    this.#askCommand(async (signal) => {
      const command = request && (await readCommand(request, signal));
      const wasOpen = this.#command.querySelector("details")?.open ?? false;
      fill(this.#command, command !== undefined && sameCommand(command));
      this.#command.querySelector("details")?.toggleAttribute("open", wasOpen);
    });
  }

  async #go(): Promise<void> {
    if (this.#submit.ariaDisabled === "true") return;
    let request: JobRequest | undefined;
    try {
      request = this.#request();
    } catch (error) {
      return fill(this.#outcome, problem(messageOf(error)));
    }
    if (!request) return fill(this.#outcome, note("There is nothing to change yet."));

    const isPreview = this.#isPreviewNext(request);
    if (isPreview || this.#previewed === undefined) fill(this.#outcome);
    // A job that is made may use up its upload, after which there is no command to ask for.
    if (!isPreview) clearTimeout(this.#timer);
    const job = await this.#run(isPreview ? ({ ...request, dry_run: true } as JobRequest) : request);
    if (!job) return;
    if (!isPreview) {
      toast(this.change.done);
      return this.onDone([...(this.change.remarks?.(job) ?? [])].filter(Boolean));
    }
    this.#previewed = JSON.stringify(request);
    fill(this.#outcome, div("preview", el("h3", {}, "What would happen"), ...(this.change.preview?.(job) ?? [])));
    this.#nameButton();
    // A key that is still held down must not confirm it.
    if (this.change.isDestructive) this.otherButton?.focus();
    this.#submit.scrollIntoView({ block: "center" });
  }

  /** The job, if it succeeded. Otherwise its failure stays on show. */
  async #run(request: JobRequest): Promise<Job | undefined> {
    // The button keeps the keyboard's focus, which a disabled one would lose.
    this.#submit.ariaDisabled = "true";
    this.#submit.focus();
    this.#fields.disabled = true;
    const job = await runJob(request, this.#job);
    const failure = job?.error ?? "";
    this.#fields.disabled = false;
    this.#submit.ariaDisabled = null;
    if (succeeded(job)) {
      fill(this.#job);
      return job;
    }
    // Its dialog may have been closed meanwhile.
    if (failure && !this.element.isConnected) toast(failure);
    this.#offerOverrules(failure);
    return undefined;
  }

  #offerOverrules(failure: string): void {
    const offered = OVERRULES.filter(({ key }) => failure.includes(`--${key}`) || key in this.#overruled);
    const box = ({ key, label }: (typeof OVERRULES)[number]): HTMLElement =>
      checkbox(label, this.#overruled[key] ?? false, (isChecked) => {
        this.#overruled[key] = isChecked;
        this.#edited();
      });
    fill(this.#overrules, ...offered.map(box));
  }
}

/** A form that stays on its page. */
export const changeForm = (change: Change, onDone: () => void): HTMLElement => new ChangeForm(change, onDone).element;

/** Puts the form in `host`, which is within the open dialog `box`. `onDone` is called even if that has been closed. */
export function fillWithChange(box: HTMLDialogElement, host: HTMLElement, change: Change, onDone: () => void): void {
  const finish = (remarks: Child[]): void => {
    // Closing gives the focus back to the page, which can then keep it through being drawn again.
    if (remarks.length === 0) box.close();
    onDone();
    if (!box.open) return;
    const close = button("Done", () => box.close(), undefined, "button primary");
    fill(host, div("change", div("preview", el("h3", {}, change.done), ...remarks), div("change-buttons", close)));
    close.focus();
  };
  const cancel = button("Cancel", () => box.close());
  fill(host, new ChangeForm(change, finish, cancel).element);
}

export function openChange(title: string, change: Change, onDone: () => void, ...introduction: Child[]): void {
  const host = div("");
  fillWithChange(dialog(title, ...introduction, host), host, change, onDone);
  host.querySelector<HTMLElement>("input, select")?.focus();
}

/** Says what has been typed in a control, or undefined if it is as it was. */
export function ifChanged(
  control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement,
): () => string | undefined {
  const before = control.value.trim();
  return () => (control.value.trim() === before ? undefined : control.value.trim());
}

/** For a set of changes, each of which is undefined unless it is asked for. */
export const isEmpty = (changes: object): boolean => Object.values(changes).every((value) => value === undefined);
