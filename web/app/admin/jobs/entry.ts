// One job in the queue. It is updated in place, so that what is open stays open.

import { div, el, fill, note, span } from "../../core/dom";
import { facts } from "../../core/format";
import { reasonOf } from "../../core/server";
import { pageLink } from "../page";
import { hasEnded, type ListedJob, readJob, secondsTaken } from "../server/jobs";
import { isSceneReport } from "../server/reports";
import { sameCommand } from "../ui/command";
import { problem, verdict, when } from "../ui/layout";
import { JobMeter } from "./job-meter";
import { duration } from "./meter";
import { outcome } from "./outcome";
import { CANCELLED } from "./run";

const KINDS: Record<string, string> = {
  load: "Publish",
  edit: "Edit",
  withdraw: "Withdraw",
  align: "Align",
  balance: "Balance",
  theme: "Change the theme",
  overlay_import: "Import the overlay",
  overlay_access: "Change who sees the overlay",
  overlay_remove: "Remove the overlay",
  places_import: "Import places from",
  site: "Change",
  undo: "Undo",
  redo: "Redo",
};

const SCENE_ID = /^[0-9a-f]{16}$/;

function badge({ state, has_faults }: ListedJob): HTMLElement {
  if (state === "done") return has_faults ? verdict("unknown", "Done in part") : verdict("good", "Done");
  if (state === "failed") return verdict("bad", "Failed");
  return verdict("unknown", { queued: "Queued", running: "Running", cancelled: "Cancelled" }[state]);
}

function timeTaken(job: ListedJob): string | false {
  const seconds = secondsTaken(job);
  return seconds !== undefined && `took ${duration(seconds)}`;
}

/** The report is fetched only when it is opened, since a large load's is large. */
function results(job: ListedJob, isOpen: boolean): HTMLElement {
  const body = div("job-results", note("Reading…"));
  const details = el("details", { open: isOpen }, el("summary", {}, "Results"), body);
  const read = async (): Promise<void> => {
    const { report } = await readJob(job.id);
    const link = el("a", { href: pageLink("upload", { job: job.id }) }, "Open or share it");
    if (isSceneReport(report)) fill(body, outcome(report), job.kind === "load" && link);
    else fill(body, note("The change was made."), ...job.warnings.map((warning) => note(reasonOf(warning))));
  };
  details.ontoggle = () => {
    if (details.open) read().catch((error: unknown) => fill(body, problem(reasonOf(error))));
  };
  return details;
}

export class JobEntry {
  readonly element: HTMLElement;
  readonly #heading = div("job-heading");
  readonly #body = div("job-state");
  readonly #meter: JobMeter;
  readonly #opensResults: boolean;
  #state: ListedJob["state"] | undefined;

  constructor(job: ListedJob, opensResults: boolean) {
    this.#meter = new JobMeter(job);
    this.#opensResults = opensResults;
    this.element = el("li", { className: "box job" }, this.#heading, this.#body, sameCommand(job.command));
    this.update(job);
  }

  update(job: ListedJob): void {
    this.#meter.update(job);
    if (job.state === this.#state) return;
    this.#state = job.state;
    const title = el(
      "h2",
      {},
      `${KINDS[job.kind] ?? job.kind} ${SCENE_ID.test(job.subject) ? "a scene" : job.subject}`,
    );
    const about = span("detail", when(job.created), ` · ${facts(job.by, timeTaken(job))}`);
    fill(this.#heading, div("text", title, about), badge(job));
    fill(
      this.#body,
      !hasEnded(job) && this.#meter.element,
      job.state === "done" && results(job, this.#opensResults),
      job.state === "failed" && problem(reasonOf(job.error)),
      job.state === "cancelled" && note(CANCELLED),
    );
  }
}
