// The scenes that would be published: what each looks like, where it goes, who will see it, and what was guessed.

import { Globe, Image, Lock, Pencil } from "lucide";
import { div, el, icon, iconButton, button, span } from "../../core/dom";
import * as format from "../../core/format";
import { groupBy } from "../../core/group";
import { layerOf } from "../jobs/outcome";
import { fileName, type Finding, type ReviewedScene, type TypedSetting } from "../server/reports";
import { dialog } from "../ui/dialog";
import { field, form, input, menu } from "../ui/form";
import { longList } from "../ui/long-list";
import type { Desk } from "./desk";
import { asValue, TYPED } from "./questions";

/** A delivery with more scenes than these is also summed up. */
export const FIRST_SCENES = 12;
const FIRST_LINES = 8;

const SUBJECTS: Record<string, string> = {
  vintage: "Date",
  system: "Coordinate system",
  nodata: "No-data value",
  alpha: "Transparency",
  collar: "Edges",
  stretch: "Contrast",
};

const FATES: Partial<Record<ReviewedScene["action"], string>> = {
  replaced: "Replaces a published scene",
  moved: "Moves a published scene",
  relinked: "Published already",
  updated: "Published already; its settings change",
  recut: "Published already; drawn again",
  unchanged: "Published already",
};

export const idOf = (scene: ReviewedScene): string => `${layerOf(scene)}/${scene.path}`;

const subjectOf = ({ subject }: Finding): string => SUBJECTS[subject] ?? format.capitalised(subject);
const guessesOf = (scene: ReviewedScene): Finding[] => scene.findings.filter(({ basis }) => basis === "guessed");

const audience = (scene: ReviewedScene): HTMLElement =>
  scene.private ? span("seen-by", icon(Lock), "Private") : span("seen-by is-public", icon(Globe), "Public");

const guess = (finding: Finding, extra = ""): HTMLElement =>
  el(
    "li",
    {},
    span("", `${subjectOf(finding)}: ${finding.answer}`),
    span("reason", finding.reason && `, ${finding.reason}`, extra),
  );

/** A line for each layer, and one for each kind of guess, so that nobody need read thousands of cards. */
export function summary(scenes: ReviewedScene[]): HTMLElement {
  const layers = [...groupBy(scenes, layerOf).values()];
  const layerLine = (alike: (typeof layers)[number]): HTMLElement => {
    const [first] = alike;
    const line = format.facts(first.theme, format.vintage(first.vintage), format.count(alike.length, "scene"));
    return el("li", { className: "scene-facts" }, line, audience(first));
  };
  const kinds = [...groupBy(scenes.flatMap(guessesOf), ({ subject, reason }) => `${subject} ${reason}`).values()];
  const kindLine = (alike: (typeof kinds)[number]): HTMLElement => {
    const others = new Set(alike.map(({ answer }) => answer)).size - 1;
    const answer = alike[0].answer + (others > 0 ? ` and ${format.count(others, "other")}` : "");
    return guess({ ...alike[0], answer }, ` (${format.count(alike.length, "scene")})`);
  };
  return div(
    "box stack",
    longList("Layers", layers, FIRST_LINES, layerLine),
    kinds.length > 0 && div("guesses", el("h3", {}, "Guessed"), longList("Guesses", kinds, FIRST_LINES, kindLine)),
  );
}

export function sceneCard(scene: ReviewedScene, desk: Desk, onShow: () => void): HTMLElement {
  const name = fileName(scene.path);
  const src = scene.thumbnail === null ? undefined : desk.thumbnailUrl(scene.thumbnail);
  const thumbnail = el(
    "button",
    { type: "button", className: "thumbnail", ariaLabel: `Show ${name} on the map`, onclick: onShow },
    src === undefined ? icon(Image) : el("img", { loading: "lazy", src, alt: "" }),
  );
  const pixel = format.resolution(scene.resolution_m).replace(" ", "\u00a0");
  const about = format.facts(format.vintage(scene.vintage), scene.theme, pixel);
  const fate = FATES[scene.action];
  const guesses = guessesOf(scene);
  return el(
    "li",
    { className: "box scene-card" },
    thumbnail,
    div(
      "text",
      el("h3", { title: scene.path }, name),
      div("scene-facts", about, audience(scene), fate !== undefined && span("badge", fate)),
      guesses.length > 0 &&
        el("ul", { className: "guesses", ariaLabel: "Guessed" }, ...guesses.map((one) => guess(one))),
    ),
    iconButton(`Correct ${name}`, Pencil, () => correct(scene, desk)),
  );
}

/** For a guess that is wrong. */
function correct(scene: ReviewedScene, desk: Desk): void {
  const given = desk.answerFor(scene.path)?.settings;
  const found = (subject: string): string =>
    scene.findings.find((finding) => finding.subject === subject)?.answer ?? "";
  const typed = (setting: TypedSetting, placeholder: string): HTMLInputElement =>
    input(setting, { value: given?.[setting] ?? "", placeholder });
  const chosen = (setting: TypedSetting, values: [string, string][], now: string): HTMLSelectElement =>
    menu(setting, [["", `As found: ${now}`], ...values], given?.[setting] ?? "");
  const kinds: [string, string][] = [
    ["photo", "A photograph"],
    ["topo", "A map"],
    ["relief", "Heights"],
    ["values", "Other measurements"],
  ];
  const units: [string, string][] = [
    ["m", "Metres"],
    ["ft", "Feet"],
    ["us-ft", "US survey feet"],
  ];
  const controls: [TypedSetting, string, HTMLInputElement | HTMLSelectElement][] = [
    ["date", "Date", typed("date", scene.vintage)],
    ["theme", "Theme", typed("theme", scene.theme)],
    ["crs", "Coordinate system", typed("crs", found("system"))],
    ["kind", "What it shows", chosen("kind", kinds, scene.kind)],
  ];
  if (scene.kind === "relief")
    controls.push(["z_units", "Unit of its heights", chosen("z_units", units, found("heights"))]);

  const submit = async (): Promise<void> => {
    await desk.answer((answers) => {
      for (const [setting, , { value }] of controls) answers.set([scene.path], setting, asValue(setting, value));
    });
    opened.close();
  };
  const fields = controls.map(([setting, label, control]) => field(label, control, TYPED[setting]?.hint));
  const leaveOut = desk.leavingOut([scene.path]);
  const remove = (): void => {
    opened.close();
    leaveOut?.();
  };
  const opened = dialog(
    `Correct ${fileName(scene.path)}`,
    form("Correct it", submit, ...fields),
    leaveOut && div("", button("Remove from the upload", remove, undefined, "button quiet")),
  );
}
