// The progress of one job that has not ended, and its Cancel button.

import { facts, number } from "../../core/format";
import { complain } from "../../core/toast";
import { cancelJob, type ListedJob } from "../server/jobs";
import { Meter, timeLeft } from "./meter";

type Step = NonNullable<ListedJob["progress"]>["step"];

const STEPS: Record<Step, string> = {
  waiting: "Waiting for another change to end",
  reading: "Reading the files",
  previewing: "Drawing thumbnails",
  matching: "Matching",
  balancing: "Evening out colours",
  copying: "Keeping the originals",
  carrying: "Moving tiles",
  cutting: "Cutting tiles",
  committing: "Saving",
};
const UNMEASURED: Step[] = ["waiting", "committing"];

export class JobMeter extends Meter {
  constructor(job: ListedJob) {
    super(`Progress of ${job.subject}`, "Cancel", () => {
      this.stop.disabled = true;
      cancelJob(job.id).catch((error: unknown) => {
        this.stop.disabled = false;
        complain(error);
      });
    });
    this.update(job);
  }

  update({ state, progress }: ListedJob): void {
    if (this.stop.disabled) return this.show("Cancelling");
    if (state === "queued") return this.show("Waiting for its turn");
    if (!progress) return this.show("Starting");
    const { step, done, total, seconds_left } = progress;
    if (total === 0 || UNMEASURED.includes(step)) return this.show(STEPS[step]);
    const fraction = Math.min(done / total, 1);
    this.show(STEPS[step], facts(`${number(Math.floor(100 * fraction))}%`, timeLeft(seconds_left)), fraction);
  }
}
