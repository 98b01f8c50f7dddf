// Keeps the view in the URL: #at=LAT,LON,SCALE&layers=photo@2021,relief:0.4&swipe=photo@2009:0.5&pin=LAT,LON&grid=1

import { clamp, intersects, type LonLat } from "../core/bounds";
import { isEmbedded } from "../core/embed";
import type { LinkField } from "../core/link-field";
import { askRecord } from "../core/scene";
import { base, draws, exists, sceneId, themeOf } from "../core/selection";
import type { Area } from "../core/replies";
import { Signal, watch } from "../core/signal";
import {
  areas,
  type Camera,
  camera,
  isPrinting,
  jumps,
  layers,
  opening,
  panel,
  pin,
  showsGrid,
  showsNames,
  swipe,
  timelineMotion,
} from "../core/state";
import { toast } from "../core/toast";
import { metresPerPixel } from "../core/zone";
import { look } from "../map/map";
import { framing, framingArea } from "../map/travel";
import { firstView } from "./first-view";
import { framingScene } from "./scenes-alone";

const KIND_ORDER = ["photo", "topo", "relief", "values"];
/** Safari refuses more than 100 changes to the history in 10 seconds, which a dragged slider would make. */
const MIN_INTERVAL_MS = 150;

/** Beyond any that the map can show; it then comes as near as it can. */
const MIN_SCALE = -4;
const MAX_SCALE = 28;

export const link = new Signal(location.href);

const trimmed = (value: number, decimals: number): number => Number(value.toFixed(decimals));

/** Leaves the punctuation that a fragment may hold as it is, so that links stay short and readable. */
const escaped = (text: string): string => encodeURIComponent(text).replace(/%(2C|2F|3A|3B|40)/g, decodeURIComponent);

function written({ name, write }: LinkField): string | false {
  const text = write();
  return text !== undefined && `${name}=${escaped(text)}`;
}

function fragment(featureFields: LinkField[]): string {
  const { center, scale } = camera.value;
  // Enough decimals to place the view within a tenth of a pixel.
  const decimals = clamp(Math.ceil(6 - Math.log10(metresPerPixel(scale))), 2, 9);
  const point = ([lon, lat]: LonLat, digits: number): string => `${trimmed(lat, digits)},${trimmed(lon, digits)}`;
  const stack = layers.value.map(({ selection, opacity }) => selection + (opacity < 1 ? `:${opacity}` : ""));
  return [
    `#at=${point(center, decimals)},${trimmed(scale, 2)}`,
    stack.length > 0 && `layers=${stack.join(",")}`,
    swipe.value && `swipe=${swipe.value.selection}:${trimmed(swipe.value.position, 3)}`,
    pin.value && `pin=${point(pin.value.point, 7)}`,
    showsGrid.value && "grid=1",
    !showsNames.value && "names=0",
    ...featureFields.map(written),
  ]
    .filter(Boolean)
    .join("&");
}

/** The part of the view that is chosen, as opposed to slid or dragged. Each change of it is a step for Back. */
const choices = (): string =>
  JSON.stringify([jumps.value, layers.value.map((layer) => layer.selection), swipe.value?.selection, pin.value?.point]);

function numbers(text: string | null | undefined, count: number): number[] | undefined {
  const values = text ? text.split(",").map(Number) : [];
  return values.length === count && values.every(Number.isFinite) ? values : undefined;
}

/** Reads `photo@2021:0.4`, where the fraction is a layer's opacity or a swipe's position. */
function withFraction(text: string, defaultFraction: number): { selection: string; fraction: number } {
  const [selection = "", digits] = text.split(":");
  const [fraction = defaultFraction] = numbers(digits, 1) ?? [];
  return { selection, fraction: clamp(fraction, 0, 1) };
}

/** Whoever has a token was sent it for the private imagery. */
const isPrivate = (selection: string): boolean => themeOf(selection)?.private === true;

/** What `terra serve PATH` named, unless the token has other imagery. False if there is nothing of the kind to show. */
function openOnServedPaths(): boolean {
  const served = opening.value;
  if (!served || (!isPrivate(served.layer) && areas.value.some(({ theme }) => isPrivate(theme)))) return false;
  layers.set([{ selection: served.layer, opacity: 1 }]);
  look(framing(served.bounds, served.scale - 1));
  return true;
}

/** Shows the largest area of the most photographic kind, a token's own first; or, given a camera, the best theme there. */
export function openOnImagery(wanted?: Camera): void {
  const isUnchosen = !wanted && layers.value.length === 0;
  const operators = isUnchosen ? firstView() : undefined;
  if (operators) {
    layers.set(operators.layers);
    return openOnImagery(operators.camera);
  }
  if (isUnchosen && openOnServedPaths()) return;
  const isThere = ({ bounds }: Area): boolean => !!wanted && intersects(bounds, [...wanted.center, ...wanted.center]);
  const kindOf = (area: Area): number => KIND_ORDER.indexOf(themeOf(area.theme)?.kind ?? "");
  const ranked = areas.value.toSorted(
    (a, b) =>
      Number(isThere(b)) - Number(isThere(a)) ||
      Number(isPrivate(b.theme)) - Number(isPrivate(a.theme)) ||
      kindOf(a) - kindOf(b),
  );
  if (layers.value.length === 0 && ranked[0]) layers.set([{ selection: ranked[0].theme, opacity: 1 }]);
  const area = ranked.find(({ theme, vintages }) => draws(base(), theme, vintages));
  look(wanted ?? (area ? framingArea(area) : camera.value));
}

function restore(featureFields: LinkField[]): void {
  const fields = new URLSearchParams(location.hash.slice(1));
  const stack = (fields.get("layers")?.split(",") ?? []).map((text) => withFraction(text, 1));
  const compared = withFraction(fields.get("swipe") ?? "", 0.5);
  const missing = [...stack, compared].map(({ selection }) => selection).find((name) => name && !exists(name));
  if (missing) toast(`This link shows “${missing}”, which is not on this server.`);

  const present = stack.filter(({ selection }) => exists(selection));
  layers.set(present.map(({ selection, fraction }) => ({ selection, opacity: fraction })));
  swipe.set(exists(compared.selection) ? { selection: compared.selection, position: compared.fraction } : null);
  showsGrid.set(fields.get("grid") === "1");
  showsNames.set(fields.get("names") !== "0");
  for (const { name, read } of featureFields) read(fields.get(name) ?? undefined);

  const [pinLat, pinLon] = numbers(fields.get("pin"), 2) ?? [];
  const isPinned = pinLat !== undefined && pinLon !== undefined && Math.abs(pinLat) <= 90 && Math.abs(pinLon) <= 180;
  pin.set(isPinned ? { point: [pinLon, pinLat] } : null);
  if (isPinned && panel.value === null) panel.set("here");

  const [lat, lon = 0, scale = 0] = numbers(fields.get("at"), 3) ?? [];
  openOnImagery(lat === undefined ? undefined : { center: [lon, lat], scale: clamp(scale, MIN_SCALE, MAX_SCALE) });
  const id = sceneId(base());
  // A scene that is missing is reported when its record is asked for again, to draw it.
  if (lat === undefined && id)
    askRecord(id).then(
      (scene) => look(framingScene(scene)),
      () => undefined,
    );
}

export function followLink(featureFields: LinkField[]): void {
  let lastChoices = "";
  // A run of pans and zooms makes one entry, so that Back leads to the last place and not through every drag.
  let isRoaming = false;
  let timer: number | undefined;

  const write = (replaces: boolean): void => {
    // An iframe's history is that of the page around it.
    if (replaces || isEmbedded) history.replaceState(null, "", fragment(featureFields));
    else history.pushState(null, "", fragment(featureFields));
    lastChoices = choices();
    link.set(location.href);
  };
  const adopt = (): void => {
    restore(featureFields);
    write(true);
    isRoaming = false;
  };
  const record = (): void => {
    if (fragment(featureFields) === location.hash) return;
    const isChoice = choices() !== lastChoices;
    write(isRoaming && !isChoice);
    isRoaming = !isChoice;
  };
  // A time-lapse and the print view are each one step for Back. The link is written as they begin and end.
  const recordIfFree = (): void => {
    timer = undefined;
    if (timelineMotion.value === "still" && !isPrinting.value) record();
  };
  timelineMotion.listen(record);
  isPrinting.listen(record);

  adopt();
  addEventListener("popstate", adopt);
  const featureSignals = featureFields.flatMap(({ signals }) => signals);
  watch([camera, jumps, layers, swipe, pin, showsGrid, showsNames, ...featureSignals], () => {
    // Even a choice waits for the end of the task, since one action may set the pin, the layers and the camera in turn.
    if (choices() === lastChoices) timer ??= setTimeout(recordIfFree, MIN_INTERVAL_MS);
    else setTimeout(recordIfFree);
  });
}
