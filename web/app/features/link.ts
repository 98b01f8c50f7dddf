// Keeps the view in the URL: #at=LAT,LON,SCALE&layers=photo@2021,relief:0.4&swipe=photo@2009:0.5&pin=LAT,LON&grid=1

import { centerOf, clamp, type LonLat } from "../core/bounds";
import { isEmbedded } from "../core/embed";
import { type LinkField, numberIn } from "../core/link-field";
import { askRecord } from "../core/scene";
import { base, exists, sceneId } from "../core/selection";
import { Signal, watch } from "../core/signal";
import {
  type Camera,
  camera,
  isPrinting,
  jumps,
  layers,
  panel,
  pin,
  showsGrid,
  showsNames,
  showsOutlines,
  swipe,
  timelineMotion,
} from "../core/state";
import { toast } from "../core/toast";
import { metresPerPixel } from "../core/zone";
import { look } from "../map/map";
import { framing } from "../map/travel";
import { firstOverlays, framingPoint, openOnImagery } from "./opening";
import { framingScene } from "./scenes-alone";

/** Safari refuses more than 100 changes to the history in 10 seconds, which a dragged slider would make. */
const MIN_INTERVAL_MS = 150;

/** Beyond any that the map can show; it then comes as near as it can. */
const MIN_SCALE = -4;
const MAX_SCALE = 28;
/** A longer name is none that a search gave. */
const MAX_PLACE_CHARACTERS = 400;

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
    pin.value?.name && `place=${escaped(pin.value.name)}`,
    showsGrid.value && "grid=1",
    !showsNames.value && "names=0",
    !showsOutlines.value && "outlines=0",
    ...featureFields.map(written),
  ]
    .filter(Boolean)
    .join("&");
}

/** The part of the view that is chosen, as opposed to slid or dragged. Each change of it is a step for Back. */
const choices = (): string =>
  JSON.stringify([jumps.value, layers.value.map((layer) => layer.selection), swipe.value?.selection, pin.value?.point]);

function numbers(text: string | null | undefined, count: number): number[] | undefined {
  const values = text ? text.replace(/,\s*$/, "").split(",").map(numberIn) : [];
  return values.length === count && values.every(Number.isFinite) ? values : undefined;
}

/** Reads `photo@2021:0.4`, where the fraction is a layer's opacity or a swipe's position. */
function withFraction(text: string, defaultFraction: number): { selection: string; fraction: number } {
  const [selection = "", digits] = text.split(":");
  const [fraction = defaultFraction] = numbers(digits, 1) ?? [];
  return { selection, fraction: clamp(fraction, 0, 1) };
}

function pinIn(fields: URLSearchParams): typeof pin.value {
  const [lat = NaN, lon = NaN] = numbers(fields.get("pin"), 2) ?? [];
  const isOnEarth = Math.abs(lat) <= 90 && Math.abs(lon) <= 180;
  const name = Array.from(fields.get("place") ?? "").slice(0, MAX_PLACE_CHARACTERS);
  return isOnEarth ? { point: [lon, lat], name: name.join("") || undefined } : null;
}

/** Where the link says to look or, failing that, at what it marks. */
function cameraIn(fields: URLSearchParams, featureFields: LinkField[]): Camera | undefined {
  const [lat, lon = 0, scale] = numbers(fields.get("at"), 3) ?? numbers(fields.get("at"), 2) ?? [];
  if (lat !== undefined && scale !== undefined)
    return { center: [lon, lat], scale: clamp(scale, MIN_SCALE, MAX_SCALE) };
  if (lat !== undefined) return framingPoint([lon, lat]);
  const bounds = featureFields.map((field) => field.bounds?.()).find((bounds) => bounds !== undefined);
  // Half of the screen, since a panel will open beside it.
  if (bounds) return { center: centerOf(bounds), scale: framing(bounds, MIN_SCALE).scale + 1 };
  return pin.value ? framingPoint(pin.value.point) : undefined;
}

function restore(featureFields: LinkField[]): void {
  const fields = new URLSearchParams(location.hash.slice(1) || firstOverlays());
  const stack = (fields.get("layers")?.split(",") ?? []).map((text) => withFraction(text, 1));
  const compared = withFraction(fields.get("swipe") ?? "", 0.5);
  const missing = [...stack, compared].map(({ selection }) => selection).find((name) => name && !exists(name));
  if (missing) toast(`This link shows “${missing}”, which is not on this server.`);

  const present = stack.filter(({ selection }) => exists(selection));
  layers.set(present.map(({ selection, fraction }) => ({ selection, opacity: fraction })));
  swipe.set(exists(compared.selection) ? { selection: compared.selection, position: compared.fraction } : null);
  showsGrid.set(fields.get("grid") === "1");
  showsNames.set(fields.get("names") !== "0");
  showsOutlines.set(fields.get("outlines") !== "0");
  for (const { name, read } of featureFields) read(fields.get(name) ?? undefined);

  pin.set(pinIn(fields));
  if (pin.value && panel.value === null) panel.set("here");

  const wanted = cameraIn(fields, featureFields);
  openOnImagery(wanted);
  const id = sceneId(base());
  // A scene that is missing is reported when its record is asked for again, to draw it.
  if (!wanted && id)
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
  watch([camera, jumps, layers, swipe, pin, showsGrid, showsNames, showsOutlines, ...featureSignals], () => {
    // Even a choice waits for the end of the task, since one action may set the pin, the layers and the camera in turn.
    if (choices() === lastChoices) timer ??= setTimeout(recordIfFree, MIN_INTERVAL_MS);
    else setTimeout(recordIfFree);
  });
}
