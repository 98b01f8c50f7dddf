// The parts of the status page: problems, mirrors, the scrub, size by theme, and past loads with their rejects.

import { HardDrive } from "lucide";
import { div, el, icon, note, span, withCode } from "../../core/dom";
import * as format from "../../core/format";
import type { Load, Mirror, Status } from "../../core/replies";
import { moment, section, verdict } from "../ui/layout";

/** Whether a report is the server's answer to the latest poll, or an older one. */
export type Freshness = "current" | "outdated";

const sentence = (text: string): HTMLElement => note(...withCode(format.capitalised(text)));

export const warning = (text: string): HTMLElement => div("warning", sentence(text));

function mirrorVerdict(state: string, freshness: Freshness): HTMLElement {
  if (freshness === "outdated") return verdict("unknown", "Unknown");
  return state === "ok" ? verdict("good", "Healthy") : verdict("bad", state);
}

function mirror(row: Mirror, freshness: Freshness): HTMLElement {
  const repairs = `${format.count(row.repaired_files, "file")} repaired`;
  const lines = [
    row.detail,
    row.lag && `${format.count(row.lag, "commit")} behind`,
    row.last_repair && `${repairs}, the last on ${moment(row.last_repair)}`,
    row.free_bytes !== null && `${format.bytes(row.free_bytes)} free`,
    row.last_scrub && `Scrubbed ${moment(row.last_scrub)}`,
    row.shares_disk_with.length > 0 && `On the same disk as mirror ${row.shares_disk_with.join(" and ")}`,
  ];
  const notes = div("notes", ...lines.flatMap((line) => (line ? [sentence(line)] : [])));
  return el(
    "li",
    {},
    icon(HardDrive),
    span("name", `Mirror ${row.number}`),
    mirrorVerdict(row.state, freshness),
    notes,
  );
}

export function mirrors(rows: Mirror[], freshness: Freshness): HTMLElement {
  if (rows.length === 0) return section("Mirrors", note("They cannot be checked just now."));
  return section("Mirrors", el("ul", { className: "mirrors" }, ...rows.map((row) => mirror(row, freshness))));
}

export function scrub(progress: Status["scrub"]): HTMLElement {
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
    note(
      format.facts(
        counts,
        repaired > 0 && `${format.number(repaired)} repaired in this pass`,
        finished && `Finished ${moment(finished)}`,
      ),
    ),
  );
}

export function sizes(themes: Status["themes"]): HTMLElement {
  if (themes.length === 0) return section("Themes", note("Nothing is loaded yet."));
  const head = ["Theme", "Kind", "Scenes", "Tiles", "Size"].map((text) => el("th", { scope: "col" }, text));
  const rows = themes.map(({ name, kind, scenes, tiles, bytes }) => {
    const cells = [kind, format.number(scenes), format.number(tiles), format.bytes(bytes)];
    return el("tr", {}, el("th", { scope: "row" }, name), ...cells.map((text) => el("td", {}, text)));
  });
  const total = format.bytes(themes.reduce((sum, theme) => sum + theme.bytes, 0));
  const table = el("table", { className: "sizes" }, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...rows));
  return section("Themes", table, note(`${total} of tiles on each mirror`));
}

function filesOf({ files, scenes_added, scenes_updated, scenes_removed }: Load): string {
  const more = scenes_added + scenes_updated + scenes_removed - files.length;
  return more > 0 ? `${files.join(", ")} and ${format.number(more)} more` : files.join(", ");
}

function load(row: Load): HTMLElement {
  const { time, action, scenes_added, scenes_updated, scenes_removed, seconds, notes, rejects } = row;
  const summary = format.facts(
    scenes_added > 0 && `${format.count(scenes_added, "scene")} added`,
    scenes_updated > 0 && `${format.count(scenes_updated, "scene")} updated`,
    scenes_removed > 0 && `${format.count(scenes_removed, "scene")} removed`,
    `${format.number(seconds, 1)} s`,
  );
  const rejected = rejects.map(({ file, cause }) =>
    el("li", {}, el("code", {}, file), span("detail", ...withCode(cause))),
  );
  return el(
    "li",
    {},
    div(
      "heading",
      span("name", action),
      span("detail", summary),
      rejects.length > 0 && verdict("bad", `${format.number(rejects.length)} rejected`),
      el("time", { dateTime: time, className: "detail" }, moment(time)),
    ),
    row.files.length > 0 && note(format.facts(row.themes.join(", "), filesOf(row))),
    ...notes.map(sentence),
    rejected.length > 0 && el("ul", { className: "rejects" }, ...rejected),
  );
}

export function history(loads: Load[] | undefined): HTMLElement {
  if (!loads) return section("Loads", note("The list has not been read yet."));
  if (loads.length === 0) return section("Loads", note("None yet."));
  return section("Loads", el("ul", { className: "loads" }, ...loads.map(load)));
}
