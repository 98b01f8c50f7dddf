// The timeline of the vintages on screen, which gives way to a hint where there are none.

import { Columns2, Diff, Image, Navigation, X } from "lucide";
import { dateMenus, defaultDifference, laterDate } from "../colours/difference";
import { nearestArea } from "../core/areas";
import { button, type Child, div, el, fill, icon, iconButton, part, span } from "../core/dom";
import * as format from "../core/format";
import type { SceneRecord } from "../core/replies";
import { dateOf, HOW_PLACED, isRough, ONLY_STORED_PART, recordUrl } from "../core/scene";
import {
  base,
  datesCompared,
  sceneId,
  sceneOf,
  showAsBase,
  shown,
  themeLabel,
  themeName,
  vintagesInView,
} from "../core/selection";
import { watch } from "../core/signal";
import { camera, inView, layers, scenesAlone, swipe, timelineMotion } from "../core/state";
import { complain } from "../core/toast";
import { goToArea } from "../map/travel";
import { defaultComparison } from "../time/comparison";
import { animationButton, playButton } from "../time/play-controls";
import { dateSlider, needsSlider, stopControls } from "../time/stops";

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
    nearestArea(camera.value.center).then((area) => area && goToArea(area), complain);
  };
  return [span("hint", "No imagery here"), button("Go to the nearest", goToNearest, Navigation, "button quiet")];
}

type Bar = "none" | "scene" | "blank" | "difference" | "dates";

function barOnShow(): Bar {
  if (sceneOf(base())) return "scene";
  if (!inView.value || layers.value.length === 0 || sceneId(base())) return "none";
  if (!swipe.value && shown().every((selection) => vintagesInView(selection).length === 0)) return "blank";
  return datesCompared(base()) ? "difference" : "dates";
}

function controlsOf(bar: Bar): Child[] {
  const scene = sceneOf(base());
  if (scene) return [...sceneBar(scene), compareButton()];
  if (bar === "blank") return wayToImagery();
  if (bar === "difference") return [...differenceBar(), swipe.value && compareButton()];
  return bar === "dates" ? [...stopControls(), changeButton(), compareButton()] : [];
}

/** `scrollIntoView` would also scroll the page that an embedded map is in. */
function centreChosenStop(controls: HTMLElement): void {
  const stop = controls.querySelector(":checked")?.parentElement;
  const line = stop?.parentElement;
  if (!stop || !line) return;
  const fromLeft = stop.getBoundingClientRect().left - line.getBoundingClientRect().left;
  line.scrollLeft += fromLeft - (line.clientWidth - stop.offsetWidth) / 2;
}

export function startTimeline(): void {
  const holder = part("timeline");
  const slider = dateSlider();
  // These are made anew at each date. The rest stay, since they are used while the date changes.
  const controls = div("controls");
  holder.append(playButton(), controls, animationButton());
  controls.onpointerdown = () => timelineMotion.set("still");
  watch([timelineMotion], () => (holder.dataset.motion = timelineMotion.value));

  function update(): void {
    const bar = barOnShow();
    fill(controls, ...controlsOf(bar));
    holder.hidden = !controls.hasChildNodes();
    if (bar !== "dates" || !needsSlider()) slider.element.remove();
    else if (!slider.element.isConnected) holder.prepend(slider.element);
    slider.update();
    centreChosenStop(controls);
  }
  watch([layers, inView, swipe, scenesAlone], update);
}
