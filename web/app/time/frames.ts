// The frames of an animation: the view on each date, from the server, under the layers that are stacked on it.

import { legendOf, type ShownLegend, styleOf } from "../colours/legends";
import { el } from "../core/dom";
import * as format from "../core/format";
import { base, creditsInView, themeLabel, themeName, vintageName } from "../core/selection";
import { pictureUrl, readFile } from "../core/server";
import { caption, layers } from "../core/state";
import { crs, map, size } from "../map/map";
import { footerHeight, letter } from "./lettering";
import { stepSelections } from "./steps";

/** Of a frame's longer side. A GIF takes about a byte a pixel for each date. */
const MAX_PIXELS = 960;
const MAX_PIXEL_RATIO = 2;
/** The map's own, in light. */
const NO_IMAGERY = "#f1eee7";

interface Picture {
  address: string;
  opacity: number;
}

export interface DatedFrame {
  picture: Picture;
  date: string;
  credit: string;
}

/** All that the frames need, taken at the start, so that the map can be used while they are made. */
export interface Storyboard {
  fileName: string;
  width: number;
  height: number;
  title: string;
  legend?: ShownLegend;
  dates: DatedFrame[];
  /** The same in every frame, bottom first. */
  stacked: Picture[];
}

export function storyboard(): Storyboard {
  const [mapWidth, mapHeight] = size();
  const factor = Math.min(MAX_PIXELS / Math.max(mapWidth, mapHeight), devicePixelRatio, MAX_PIXEL_RATIO);
  const width = Math.round(mapWidth * factor);
  const height = Math.round(mapHeight * factor);
  const extent = map.getView().calculateExtent([width / factor, height / factor]);
  const picture = (selection: string, opacity: number): Picture => ({
    address: pictureUrl(selection, crs(), extent, width, height, styleOf(selection)),
    opacity,
  });

  const [bottom, ...stacked] = layers.value;
  const stackedCredits = stacked.flatMap(({ selection }) => creditsInView(selection));
  const dates = stepSelections().map((selection) => ({
    picture: picture(selection, bottom?.opacity ?? 1),
    date: format.vintage(vintageName(selection) ?? ""),
    credit: format.facts(...new Set([...creditsInView(selection), ...stackedCredits])),
  }));
  const theme = themeName(base());
  return {
    fileName: `${theme}-${dates[0]?.date ?? ""}-to-${dates.at(-1)?.date ?? ""}.gif`,
    width,
    height,
    title: format.facts(themeLabel(theme), caption.value),
    legend: legendOf(base()),
    dates,
    stacked: stacked.map(({ selection, opacity }) => picture(selection, opacity)),
  };
}

/** Only one frame is held at a time. */
export async function* drawFrames(board: Storyboard, signal: AbortSignal): AsyncGenerator<ImageData> {
  const load = async ({ address, opacity }: Picture): Promise<{ bitmap: ImageBitmap; opacity: number }> => ({
    bitmap: await createImageBitmap(await readFile(address, signal)),
    opacity,
  });
  const canvas = el("canvas");
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser cannot draw an animation");
  await document.fonts.ready;
  canvas.width = board.width;
  canvas.height = board.height + footerHeight(context, board);

  const stacked = await Promise.all(board.stacked.map(load));
  for (const frame of board.dates) {
    const dated = await load(frame.picture);
    context.fillStyle = NO_IMAGERY;
    context.fillRect(0, 0, board.width, board.height);
    for (const { bitmap, opacity } of [dated, ...stacked]) {
      context.globalAlpha = opacity;
      context.drawImage(bitmap, 0, 0);
    }
    context.globalAlpha = 1;
    dated.bitmap.close();
    letter(context, board, frame);
    yield context.getImageData(0, 0, canvas.width, canvas.height);
  }
}
