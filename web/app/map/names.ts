// Labels: places from the gazetteer and, far out, countries.

import Point from "ol/geom/Point";
import { Circle, Fill, Stroke, Style, Text } from "ol/style";
import { shown, themeName, themeOf } from "../core/selection";
import { ask, type Place } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { camera, revision, layers, nameCredits, showsNames, swipe } from "../core/state";
import { complain } from "../core/toast";
import { Depth } from "./depth";
import { Drawing, type Shape } from "./drawing";
import { map, size, viewBounds } from "./map";
import { outlines } from "./outlines";
import { FONT, palette } from "./palette";

const PIXELS_PER_LABEL = 22_000;
const COUNTRIES_FROM_SCALE = 21.5;
/** A country is named once it is this wide on screen. */
const COUNTRY_PIXELS = 42;
const ON_PHOTO = { text: "#ffffff", halo: "#000000a6" };

function placeLabel({ geometry, properties: { name, kind, population, themes } }: Place): Shape[] {
  const kinds = shown().flatMap((selection) => (themes.includes(themeName(selection)) ? themeOf(selection)?.kind : []));
  const isClose = camera.value.scale < 18;
  // A topographic sheet prints its own names.
  if (isClose && kinds.includes("topo")) return [];
  const { text, halo } = isClose && kinds.includes("photo") ? ON_PHOTO : palette.value;
  const people = population ?? 0;
  const isTown = kind === "town" || people > 0;
  const font = isTown ? (people >= 1e5 ? "600 14px" : people >= 1e4 ? "550 13px" : "500 12px") : "450 11px";
  const [fill, stroke] = [new Fill({ color: text }), new Stroke({ color: halo, width: 3 })];
  const style = new Style({
    image: new Circle({ radius: isTown ? 2.5 : 2, fill, stroke: new Stroke({ color: halo, width: 1 }) }),
    text: new Text({ text: name, font: `${font} ${FONT}`, fill, stroke, offsetY: -11, padding: [10, 14, 10, 14] }),
  });
  return [{ geometry: new Point(geometry.coordinates), style }];
}

async function countryLabels(): Promise<Shape[]> {
  if (camera.value.scale < COUNTRIES_FROM_SCALE) return [];
  const pixelsPerDegree = 111_320 / (map.getView().getResolution() ?? 1);
  const fill = new Fill({ color: palette.value.faint });
  const stroke = new Stroke({ color: palette.value.halo, width: 2 });
  return (await outlines(false))
    .countries()
    .filter((country) => country.size * pixelsPerDegree > COUNTRY_PIXELS)
    .sort((a, b) => b.size - a.size)
    .map(({ name, point }) => {
      const text = new Text({
        text: name.toUpperCase(),
        font: `600 10.5px ${FONT}`,
        fill,
        stroke,
        padding: [4, 4, 4, 4],
      });
      return { geometry: new Point(point), style: new Style({ text }) };
    });
}

export function drawNames(): void {
  const drawing = new Drawing(Depth.names, true);
  const run = latestOnly(complain);

  watch([camera, revision, layers, swipe, showsNames, palette], () =>
    run(async (signal) => {
      const [width, height] = size();
      const limit = Math.min(Math.ceil((width * height) / PIXELS_PER_LABEL) + 1, 200);
      const [places, countries] = showsNames.value
        ? await Promise.all([
            ask("places", { bbox: viewBounds(), limit }, signal),
            countryLabels(),
            document.fonts.ready,
          ])
        : [{ features: [] }, []];
      signal.throwIfAborted();
      drawing.draw([...countries, ...places.features.flatMap(placeLabel)]);
      nameCredits.set([...new Set(places.features.flatMap(({ properties }) => properties.credit ?? []))].sort());
    }),
  );
}
