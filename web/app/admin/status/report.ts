// Asks the server how it is every few seconds, and says so when it stops answering. The console and /status both show this.

import "../../styles/status.css";

import { el, fill, note } from "../../core/dom";
import type { Status } from "../../core/replies";
import { ask, messageOf, poll, type Query, timeLimit } from "../../core/server";
import { Signal, watch } from "../../core/signal";
import { verdict } from "../ui/layout";
import { history, mirrors, scrub, sizes, warning } from "./sections";

const POLL_SECONDS = 2;
/** The server answers within two seconds, whatever its storage does. */
const MAX_WAIT_SECONDS = 4;

interface Report {
  status: Status;
  received: Date;
}

interface StatusView {
  /** For the overall verdict. */
  state: HTMLElement;
  body: HTMLElement;
  read: () => Promise<Status>;
  /** Stands in the place of the details, for someone who may not see them. */
  withheld: () => HTMLElement;
  signal?: AbortSignal;
}

export const askStatus = (query?: Query): Promise<Status> => ask("status", query, timeLimit(MAX_WAIT_SECONDS));

function overallVerdict(status: Status | undefined, failure: string): HTMLElement | undefined {
  if (failure) return verdict("bad", failure);
  if (!status) return undefined;
  if (!status.ready) return verdict("bad", "Cannot serve imagery");
  return status.state === "ok" ? verdict("good", "All is well") : verdict("bad", "Needs attention");
}

function showReport({ body, withheld }: StatusView, { status, received }: Report, failure: string): void {
  const freshness = failure ? "outdated" : "current";
  const age = `What follows is how things stood at ${received.toLocaleTimeString()}. Trying again…`;
  body.classList.toggle("outdated", freshness === "outdated");
  fill(
    body,
    freshness === "outdated" && warning(age),
    ...(status.problems ?? []).map(warning),
    status.mirrors && mirrors(status.mirrors, freshness),
    status.scrub !== undefined && scrub(status.scrub),
    sizes(status.themes),
    status.details ? history(status.loads) : withheld(),
    note(`Terra ${status.version} · `, el("a", { href: "licenses.txt" }, "Licences of the map's libraries")),
  );
}

export function followStatus(view: StatusView): void {
  const report = new Signal<Report | null>(null);
  /** Why the latest poll failed, if it did. */
  const failure = new Signal("");
  watch([report, failure], () => {
    fill(view.state, overallVerdict(report.value?.status, failure.value));
    if (report.value) showReport(view, report.value, failure.value);
  });
  async function refresh(): Promise<void> {
    try {
      report.set({ status: await view.read(), received: new Date() });
      failure.set("");
    } catch (error) {
      failure.set(messageOf(error));
    }
  }
  poll(POLL_SECONDS, refresh, view.signal);
}
