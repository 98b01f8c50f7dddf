// The status page: asks the server how it is every few seconds, and says so when it stops answering.

import "../styles/base.css";
import "../styles/controls.css";
import "../styles/feedback.css";
import "../styles/page.css";
import "../styles/status.css";

import { ArrowLeft } from "lucide";
import { el, fill, icon, note, part } from "../core/dom";
import type { Status } from "../core/replies";
import { ask, messageOf, pageToken, poll, timeLimit, UnknownTokenError, url } from "../core/server";
import { Signal, watch } from "../core/signal";
import { history, mirrors, scrub, sizes, verdict, warning } from "./sections";
import { firstToken, forgetToken, keepToken } from "./token";

const POLL_SECONDS = 2;
/** The server answers within two seconds, whatever its storage does. */
const MAX_WAIT_SECONDS = 4;

const FOR_VISITORS = "Mirrors and loads are shown only to this server's operator, who has a link for them.";
const TOKEN_REFUSED =
  "This link's token is no longer valid, so details are hidden. The server prints a new link each time it starts.";

interface Report {
  status: Status;
  received: Date;
}

const report = new Signal<Report | null>(null);
/** Why the latest poll failed, if it did. */
const failure = new Signal("");
const wasTokenRefused = new Signal(false);
let token = firstToken();

async function askForStatus(): Promise<Status> {
  try {
    const status = await ask("status", { token }, timeLimit(MAX_WAIT_SECONDS));
    if (token !== undefined && status.details) keepToken(token);
    return status;
  } catch (error) {
    if (token === undefined || !(error instanceof UnknownTokenError)) throw error;
    token = undefined;
    forgetToken();
    wasTokenRefused.set(true);
    return askForStatus();
  }
}

function overallVerdict(status: Status | undefined): HTMLElement | undefined {
  if (failure.value) return verdict("bad", failure.value);
  if (!status) return undefined;
  if (!status.ready) return verdict("bad", "Cannot serve imagery");
  return status.state === "ok" ? verdict("good", "All is well") : verdict("bad", "Needs attention");
}

/** The token of the server's own link is no use to the map, which would put it into every link that it shares. */
function mapUrl(status: Status | undefined): string {
  const isUseful = status !== undefined && !status.link_token && !wasTokenRefused.value;
  return url("", { token: isUseful ? pageToken : undefined });
}

function showReport({ status, received }: Report): void {
  const freshness = failure.value ? "outdated" : "current";
  const age = `What follows is how things stood at ${received.toLocaleTimeString()}. Trying again…`;
  part("report").className = freshness;
  fill(
    part("report"),
    freshness === "outdated" && warning(age),
    wasTokenRefused.value && warning(TOKEN_REFUSED),
    ...(status.problems ?? []).map(warning),
    status.mirrors && mirrors(status.mirrors, freshness),
    status.scrub !== undefined && scrub(status.scrub),
    sizes(status.themes),
    status.details ? history(status.loads) : note(FOR_VISITORS),
    note(`Terra ${status.version} · `, el("a", { href: "licenses.txt" }, "Licences of the map's libraries")),
  );
}

const back = el("a", { className: "button" }, icon(ArrowLeft), "Map");
fill(part("back"), back);
watch([report, failure, wasTokenRefused], () => {
  back.href = mapUrl(report.value?.status);
  fill(part("state"), overallVerdict(report.value?.status));
  if (report.value) showReport(report.value);
});
poll(POLL_SECONDS, async () => {
  try {
    report.set({ status: await askForStatus(), received: new Date() });
    failure.set("");
  } catch (error) {
    failure.set(messageOf(error));
  }
});
