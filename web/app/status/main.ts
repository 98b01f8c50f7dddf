// The status page: mirrors, the scrub, size by theme, and past loads with their rejects.

import "../styles/base.css";
import "../styles/controls.css";
import "../styles/status.css";

import { ArrowLeft, HardDrive } from "lucide";
import { type Child, div, el, fill, icon, note, part, span } from "../core/dom";
import * as format from "../core/format";
import type { Load, Mirror, Status } from "../core/replies";
import { ask, messageOf, poll, url } from "../core/server";
import { Signal, watch } from "../core/signal";

const POLL_SECONDS = 2;

const section = (title: string, ...children: Child[]): HTMLElement =>
  el("section", { ariaLabel: title }, el("h2", {}, title), ...children);
const verdict = (isGood: boolean, text: string): HTMLElement => span(`verdict ${isGood ? "good" : "bad"}`, text);
const when = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function mirror({ number, state, detail, free_bytes, lag, last_scrub, shares_disk_with }: Mirror): HTMLElement {
  const lines = [
    detail && format.capitalised(detail),
    lag && `${format.count(lag, "commit")} behind`,
    free_bytes !== null && `${format.bytes(free_bytes)} free`,
    last_scrub && `Scrubbed ${when(last_scrub)}`,
    shares_disk_with.length > 0 && `On the same disk as mirror ${shares_disk_with.join(" and ")}`,
  ];
  const health = verdict(state === "ok", state === "ok" ? "Healthy" : state);
  const notes = div("notes", ...lines.flatMap((line) => (line ? [note(line)] : [])));
  return el("li", {}, icon(HardDrive), span("name", `Mirror ${number}`), health, notes);
}

function scrub(progress: Status["scrub"]): HTMLElement {
  if (!progress)
    return section("Scrub", note("The server checks every stored file in the background. It has not begun yet."));
  const { checked, total, repaired, finished } = progress;
  const isResting = total === 0 && finished !== null;
  const counts = isResting
    ? "Every file checked"
    : `${format.number(checked)} of ${format.count(total, "file")} checked`;
  return section(
    "Scrub",
    el("progress", { max: Math.max(total, 1), value: isResting ? 1 : checked, ariaLabel: "Scrub progress" }),
    note(format.facts(counts, `${format.number(repaired)} repaired`, finished && `Last full pass ${when(finished)}`)),
  );
}

function sizes(themes: Status["themes"]): HTMLElement {
  if (themes.length === 0) return section("Themes", note("Nothing is loaded yet."));
  const head = ["Theme", "Kind", "Scenes", "Tiles", "Size"].map((text) => el("th", { scope: "col" }, text));
  const rows = themes.map(({ name, kind, scenes, tiles, bytes }) => {
    const cells = [kind, format.number(scenes), format.number(tiles), format.bytes(bytes)];
    return el("tr", {}, el("th", { scope: "row" }, name), ...cells.map((text) => el("td", {}, text)));
  });
  const total = format.bytes(themes.reduce((sum, theme) => sum + theme.bytes, 0));
  const table = el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...rows));
  return section("Themes", table, note(`${total} of tiles on each mirror`));
}

function load({ time, action, scenes_added, scenes_removed, seconds, notes, rejects }: Load): HTMLElement {
  const summary = format.facts(
    scenes_added > 0 && `${format.count(scenes_added, "scene")} added`,
    scenes_removed > 0 && `${format.count(scenes_removed, "scene")} removed`,
    `${format.number(seconds, 1)} s`,
  );
  const rejected = rejects.map(({ file, cause }) => el("li", {}, el("code", {}, file), span("detail", cause)));
  return el(
    "li",
    {},
    div(
      "heading",
      span("name", action),
      span("detail", summary),
      rejects.length > 0 && verdict(false, `${format.number(rejects.length)} rejected`),
      el("time", { dateTime: time, className: "detail" }, when(time)),
    ),
    ...notes.map((text) => note(text)),
    rejected.length > 0 && el("ul", { className: "rejects" }, ...rejected),
  );
}

function history(loads: Load[], isEmpty: boolean): HTMLElement {
  const absence = isEmpty ? "None yet." : "Open this page with ?token= and an operator's token to see them.";
  return section("Loads", loads.length > 0 ? el("ul", { className: "loads" }, ...loads.map(load)) : note(absence));
}

const status = new Signal<Status | null>(null);
const failure = new Signal("");

fill(part("back"), el("a", { href: url(""), className: "button" }, icon(ArrowLeft), "Map"));
watch([status, failure], () => {
  const isWell = !failure.value && status.value?.state === "ok";
  const text = failure.value || (isWell ? "All is well" : "Needs attention");
  fill(part("state"), (failure.value || status.value) && verdict(isWell, text));
});
watch([status], () => {
  const now = status.value;
  if (!now) return;
  fill(
    part("report"),
    now.mirrors && section("Mirrors", el("ul", { className: "mirrors" }, ...now.mirrors.map(mirror))),
    now.details && scrub(now.scrub),
    sizes(now.themes),
    now.loads && history(now.loads, now.themes.length === 0),
    !now.details && note("Mirrors and loads are shown only to this server's operator."),
    note(`Terra ${now.version} · `, el("a", { href: "licenses.txt" }, "Licences of the map's libraries")),
  );
});
poll(POLL_SECONDS, async () => {
  try {
    status.set(await ask("status"));
    failure.set("");
  } catch (error) {
    failure.set(messageOf(error));
  }
});
