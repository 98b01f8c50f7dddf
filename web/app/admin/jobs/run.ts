// How every page makes a change: it submits a job, and shows that until it ends.

import { div, fill, note } from "../../core/dom";
import { reasonOf } from "../../core/server";
import { awaitJob, hasEnded, type Job, type JobRequest, submitJob } from "../server/jobs";
import { OUT_OF_REACH, patiently } from "../server/patience";
import { sameCommand } from "../ui/command";
import { problem } from "../ui/layout";
import { JobMeter } from "./job-meter";

/** It ended with a report. */
export const succeeded = (job: Job | null): job is Job => job?.state === "done";

/**
 * Shows the job's progress, its command and any failure in `host`, and gives it once it has ended. It gives null if the
 * server refuses it, which is shown too, or if `signal` is aborted. The job then goes on.
 */
export async function runJob(request: JobRequest, host: HTMLElement, signal?: AbortSignal): Promise<Job | null> {
  try {
    return await followJob(await submitJob(request), host, signal);
  } catch (error) {
    if (!signal?.aborted) fill(host, problem(reasonOf(error)));
    return null;
  }
}

/** As `runJob`, for a job that has been submitted. It fails if the server refuses to tell of it. */
export async function followJob(submitted: Job, host: HTMLElement, signal?: AbortSignal): Promise<Job> {
  signal?.throwIfAborted();
  let job = submitted;
  const meter = new JobMeter(job);
  const state = div("job-state", meter.element);
  fill(host, div("job-run", state, sameCommand(job.command)));
  while (!hasEnded(job)) {
    job = await patiently(
      () => awaitJob(submitted.id, signal),
      () => meter.show(OUT_OF_REACH),
      signal,
    );
    meter.update(job);
  }
  fill(state, job.state === "failed" && problem(reasonOf(job.error)), job.state === "cancelled" && note(CANCELLED));
  return job;
}

export const CANCELLED = "It was cancelled, and nothing was changed.";
