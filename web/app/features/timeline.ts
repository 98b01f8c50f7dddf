// The timeline of the vintages on screen, which gives way to a hint where there are none.

import { CalendarDays, ChevronLeft, ChevronRight, Columns2, Diff, Image, Navigation, X } from "lucide";
import { getDistance } from "ol/sphere";
import { dateMenus, defaultDifference, laterDate } from "../colours/difference";
import { button, type Child, type Choice, el, fill, icon, iconButton, part, radios, span } from "../core/dom";
import * as format from "../core/format";
import type { SceneRecord } from "../core/replies";
import { dateOf, HOW_PLACED, isRough, ONLY_STORED_PART, recordUrl } from "../core/scene";
import {
  base,
  datesCompared,
  draws,
  sceneId,
  sceneOf,
  showAsBase,
  shown,
  stepsInView,
  themeLabel,
  themeName,
  vintageName,
  vintagesInView,
} from "../core/selection";
import { watch } from "../core/signal";
import { areas, camera, inView, layers, scenesAlone, swipe } from "../core/state";
import { goToArea } from "../map/travel";

/** The step that stands for the date on show: its own, else the newest that shares a vintage on screen with it. */
function currentStep(): string | undefined {
  const date = vintageName(base());
  const theme = themeName(base());
  const dates = stepsInView(base());
  if (date === undefined || dates.includes(date)) return date;
  const onShow = vintagesInView(base()).filter((vintage) => draws(base(), theme, [vintage]));
  return dates.findLast((step) => draws(`${theme}@${step}`, theme, onShow));
}

/** What a swipe starts with: the step before the one on show, else the next, else another theme. */
function defaultComparison(): string | undefined {
  const dates = stepsInView(base());
  const at = vintageName(base()) ? dates.indexOf(currentStep() ?? "") : dates.length - 1;
  const other = dates[at - 1] ?? dates[at + 1];
  if (other) return `${themeName(base())}@${other}`;
  return inView.value?.find(({ name }) => name !== themeName(base()))?.name;
}

function compareButton(): Child {
  const selection = defaultComparison();
  if (!selection && !swipe.value) return null;
  const toggle = (): void => swipe.set(swipe.value || !selection ? null : { selection, position: 0.5 });
  return Object.assign(button("Compare", toggle, Columns2, "button quiet"), { ariaPressed: String(!!swipe.value) });
}

function changeButton(): Child {
  const difference = defaultDifference(base());
  return difference && button("Change", () => showAsBase(difference), Diff, "button quiet");
}

const differenceBar = (): Child[] => [
  span("only", icon(Diff), "Change"),
  dateMenus(base(), showAsBase),
  iconButton("Show one date", X, () => showAsBase(laterDate(base()))),
];

function steps(dates: string[]): Child[] {
  const theme = themeName(base());
  const isLatest = vintageName(base()) === undefined;
  const current = isLatest ? theme : `${theme}@${currentStep() ?? ""}`;
  const choices = dates.map((date): Choice => [`${theme}@${date}`, format.vintage(date)]);
  choices.push([theme, "Latest"]);
  const at = choices.findIndex(([selection]) => selection === current);
  if (dates.length === 1 && at >= 0) {
    const vintages = vintagesInView(base());
    const [only = ""] = vintages.length === 1 ? vintages : dates;
    return only === "undated" ? [] : [span("only", icon(CalendarDays), only)];
  }
  const step = (label: string, shape: typeof ChevronLeft, to: Choice | undefined): HTMLElement =>
    // Not `disabled`, which would throw the keyboard's focus off the timeline at either end.
    Object.assign(
      iconButton(label, shape, () => to && showAsBase(to[0])),
      { ariaDisabled: String(!to) },
    );
  // "Latest" looks just like the newest vintage wherever that has imagery, so one step back passes over it.
  const older = isLatest ? Math.max(at - 2, 0) : at - 1;
  return [
    at < 0 && span("hint", `No ${format.vintage(vintageName(base()) ?? "")} imagery here`),
    step("Older", ChevronLeft, choices[older]),
    radios("Vintage", choices, current, showAsBase),
    step("Newer", ChevronRight, choices[at + 1]),
  ];
}

function sceneBar(scene: SceneRecord): Child[] {
  const { name, theme, vintage } = scene.properties;
  return [
    span("only", icon(Image), span("clipped", format.facts(name, dateOf(scene)))),
    isRough(scene) && el("span", { className: "badge", title: HOW_PLACED.rough }, "Rough"),
    !scene.whole && el("span", { className: "badge", title: ONLY_STORED_PART }, "Stored part only"),
    el("a", { className: "button quiet", href: recordUrl(scene) }, "Record"),
    iconButton("Show all of its vintage", X, () => showAsBase(`${theme}@${vintage}`)),
  ];
}

function wayToImagery(): Child[] {
  const [here] = inView.value ?? [];
  if (here) {
    const show = button(`Show ${themeLabel(here.name)}`, () => showAsBase(here.name), undefined, "button quiet");
    return [span("hint", `No ${themeLabel(themeName(base()))} here`), show];
  }
  const goToNearest = (): void => {
    const away = (center: number[]): number => getDistance(center, camera.value.center);
    const [nearest] = areas.value.toSorted((a, b) => away(a.center) - away(b.center));
    if (nearest) goToArea(nearest);
  };
  return [span("hint", "No imagery here"), button("Go to the nearest", goToNearest, Navigation, "button quiet")];
}

export function startTimeline(): void {
  const bar = part("timeline");
  watch([layers, inView, swipe, scenesAlone], () => {
    const dates = stepsInView(base());
    const isBlank = shown().every((selection) => vintagesInView(selection).length === 0);
    const scene = sceneOf(base());
    if (scene) fill(bar, ...sceneBar(scene), compareButton());
    else if (!inView.value || layers.value.length === 0 || sceneId(base())) fill(bar);
    else if (isBlank && !swipe.value) fill(bar, ...wayToImagery());
    else if (datesCompared(base())) fill(bar, ...differenceBar(), swipe.value && compareButton());
    else fill(bar, ...(dates.length > 0 ? steps(dates) : []), changeButton(), compareButton());
    bar.querySelector(":checked")?.parentElement?.scrollIntoView({ block: "nearest", inline: "center" });
  });
}
