// The Places panel: the operator's featured places, then every loaded area, each with a thumbnail.

import { fromLonLat } from "ol/proj";
import { type Bounds, centerOf, clamp, DEGREE_M, intersects, type LonLat, widthOf, wrap } from "../core/bounds";
import { div, el, fill, note, span } from "../core/dom";
import * as format from "../core/format";
import { base, exists, finestScale, showAsBase, themeLabel, vintagesOf } from "../core/selection";
import { type Area, ask, type Featured, pictureUrl } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { areas, revision, panel } from "../core/state";
import { complain } from "../core/toast";
import { metresPerPixel } from "../core/zone";
import { MERCATOR } from "../map/map";
import { framing, goTo, goToArea, isPhone } from "../map/travel";
import type { Panel } from "./panels";

const THUMBNAIL = [192, 144] as const;

/** A picture from inside `bounds`, as near `center` as it fits. */
function thumbnail(selection: string, center: LonLat, bounds: Bounds, scale: number): HTMLElement {
  const [width, height] = THUMBNAIL;
  const stretch = 1 / Math.cos((center[1] * Math.PI) / 180);
  const [boxWidth, boxHeight] = [widthOf(bounds) * DEGREE_M, (bounds[3] - bounds[1]) * stretch * DEGREE_M];
  const resolution = 0.8 * Math.min(boxWidth / width, boxHeight / height) || 2 * metresPerPixel(scale) * stretch;
  const [across, up] = [(resolution * width) / 2, (resolution * height) / 2];
  const [middleX = 0, middleY = 0] = fromLonLat([wrap(centerOf(bounds)[0], center[0]), centerOf(bounds)[1]]);
  const [slackX, slackY] = [Math.max(0.45 * boxWidth - across, 0), Math.max(0.45 * boxHeight - up, 0)];
  const [wantedX = 0, wantedY = 0] = fromLonLat(center);
  const [x, y] = [
    clamp(wantedX, middleX - slackX, middleX + slackX),
    clamp(wantedY, middleY - slackY, middleY + slackY),
  ];
  const src = pictureUrl(selection, MERCATOR, [x - across, y - up, x + across, y + up], width, height);
  return el("img", { loading: "lazy", alt: "", src });
}

function card(picture: HTMLElement | undefined, lines: HTMLElement[], go: () => void): HTMLElement {
  const onclick = (): void => {
    if (isPhone()) panel.set(null);
    queueMicrotask(go);
  };
  const text = div("text", ...lines);
  return el("li", {}, el("button", { type: "button", className: "card", onclick }, div("thumbnail", picture), text));
}

function featuredCard({ bbox, geometry, properties: { name, description, theme } }: Featured): HTMLElement {
  const bounds = bbox as Bounds;
  const area = areas.value.find((area) => intersects(area.bounds, bounds));
  const selection = theme && exists(theme) ? theme : area?.theme;
  const scale = area?.scale ?? (selection ? finestScale(vintagesOf(selection)) : 14);
  const picture = selection ? thumbnail(selection, geometry.coordinates as LonLat, bounds, scale) : undefined;
  return card(picture, [span("name", name), span("detail", description)], () => {
    if (selection && selection !== base()) showAsBase(selection);
    goTo(framing(bounds, scale));
  });
}

function areaCard(area: Area, whenSeen: (element: Element, action: () => Promise<void>) => void): HTMLElement {
  const [lon, lat] = centerOf(area.bounds);
  const degrees = (value: number, sides: string): string =>
    `${Math.abs(value).toFixed(2)}° ${sides.charAt(+(value < 0))}`;
  const title = span("name", `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`);
  const region = span("detail");
  whenSeen(title, async () => {
    const { caption } = await ask("places/nearest", { lon, lat, limit: 1 });
    const [town, ...rest] = caption?.replace(/^[\d,.]+ km [NESW]+ of /, "Near ").split(", ") ?? [];
    if (town) [title.textContent, region.textContent] = [town, rest.join(", ")];
  });
  const contents = format.facts(
    themeLabel(area.theme),
    format.years(area.vintages),
    format.count(area.scenes, "scene"),
  );
  const picture = thumbnail(area.theme, area.center, area.bounds, area.scale);
  return card(picture, [title, region, span("detail", contents)], () => goToArea(area));
}

export function placesPanel(): Panel {
  const body = div("body");
  const run = latestOnly(complain);

  // There may be hundreds of areas, so each asks for its name only when it scrolls into view.
  const pending = new WeakMap<Element, () => Promise<void>>();
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      pending.get(target)?.().catch(complain);
    }
  });
  const whenSeen = (element: Element, action: () => Promise<void>): void => {
    pending.set(element, action);
    observer.observe(element);
  };

  watch([areas, revision], () =>
    run(async (signal) => {
      const featured = (await ask("featured", {}, signal)).features.map(featuredCard);
      observer.disconnect();
      const loaded = areas.value.map((area) => areaCard(area, whenSeen));
      const list = (cards: HTMLElement[]): HTMLElement => el("ul", { className: "cards" }, ...cards);
      fill(
        body,
        ...(featured.length > 0 ? [el("h3", {}, "Featured"), list(featured), el("h3", {}, "Loaded areas")] : []),
        loaded.length > 0 ? list(loaded) : note("Each area that you load is listed here."),
      );
    }),
  );
  return { title: "Places", body };
}
