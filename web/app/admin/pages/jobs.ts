// The queue of changes, newest first.

import { ListChecks } from "lucide";
import { div, el, fill, note } from "../../core/dom";
import { pause } from "../../core/pause";
import { inBackground } from "../background";
import { JobEntry } from "../jobs/entry";
import { type Page, pageLink } from "../page";
import { hasEnded, type ListedJob, readJobs } from "../server/jobs";
import { OUT_OF_REACH, patiently } from "../server/patience";
import { empty } from "../ui/layout";

const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 3000;

export async function show(page: Page): Promise<void> {
  const { root, query, signal } = page;
  const status = el("p", { className: "note", role: "status" });
  const list = el("ul", { className: "jobs", ariaLabel: "Jobs" });
  const upload = el("a", { href: pageLink("upload") }, "upload some imagery");
  const nothing = empty(
    ListChecks,
    "No jobs yet",
    note("Every change shows here while it runs. To begin, ", upload, "."),
  );
  nothing.hidden = true;
  fill(root, div("", status, list, nothing));

  const entries = new Map<string, JobEntry>();
  const draw = (jobs: ListedJob[]): void => {
    for (const job of jobs.toReversed()) {
      const known = entries.get(job.id);
      if (known) {
        known.update(job);
        continue;
      }
      const entry = new JobEntry(job, job.id === query.get("job"));
      entries.set(job.id, entry);
      list.prepend(entry.element);
    }
    nothing.hidden = entries.size > 0;
  };

  const refresh = async (): Promise<ListedJob[]> => {
    const jobs = await patiently(
      () => readJobs(signal),
      () => (status.textContent = OUT_OF_REACH),
      signal,
    );
    status.textContent = "";
    draw(jobs);
    return jobs;
  };
  const follow = async (first: ListedJob[]): Promise<void> => {
    for (let jobs = first; !signal.aborted; jobs = await refresh()) {
      await pause(jobs.every(hasEnded) ? IDLE_POLL_MS : BUSY_POLL_MS);
    }
  };
  inBackground(follow(await refresh()), page);
}
