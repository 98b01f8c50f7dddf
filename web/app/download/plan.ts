// Asks the server how large a download would be, and at which resolutions it can be had.

import { type Bounds, centerOf, DEGREE_M, widthOf } from "../core/bounds";
import type { CutoutSize } from "../core/replies";
import { finestScale, label, vintagesOf } from "../core/selection";
import { ask, NO_CONTENT, type Query } from "../core/server";
import { homeCoordinates } from "../core/site";
import { metresPerPixel } from "../core/zone";

/** The server will not even give the size of a picture much wider than this. */
const MAX_SIZED_PIXELS = 2 ** 30;
/** A wider box is too much for a regional system. */
const MAX_HOME_DEGREES = 20;
const OFFERED_HALVINGS = [0, 1, 2, 3];

/** A JPEG comes in a zip, with the files that place it. */
export type FileFormat = "tif" | "jpg.zip";

export interface CutoutRequest {
  selection: string;
  bbox: Bounds;
  format: FileFormat;
  /** The home system is used only where it reaches. */
  system: "home" | "utm";
  /** In metres. Null for the finest that is allowed. */
  resolution: number | null;
}

/** It holds its own request, so that a file is never saved under the name of a later one. */
export interface Cutout {
  request: CutoutRequest;
  query: Query;
  size: CutoutSize;
  resolution: number;
  /** Those to choose from, finest first. */
  resolutions: number[];
  /** Whether the imagery has a finer resolution still, at which the box is too large. */
  isReduced: boolean;
  /** Whether the site's home system reaches the box. */
  isAtHome: boolean;
}

export type Plan = Cutout | { refusal: string };

/** Without its unit the server would take it in the system's own, which for a very wide box is degrees. */
const inMetres = (resolution: number): string => `${resolution}m`;

/** Undefined for the imagery's own, unless the box is too many of those pixels across. */
function firstResolution({ selection, bbox }: CutoutRequest): string | undefined {
  const pixels = (widthOf(bbox) * DEGREE_M) / metresPerPixel(finestScale(vintagesOf(selection)));
  return pixels > MAX_SIZED_PIXELS ? inMetres(1) : undefined;
}

export async function planFor(request: CutoutRequest, signal: AbortSignal): Promise<Plan> {
  const { selection, bbox, format } = request;
  if (selection === "") return { refusal: "There is no imagery to download." };
  const refusal = `This box holds no imagery of ${label(selection)}.`;
  const askSize = (query: Query): Promise<CutoutSize | undefined> =>
    ask("cutout/size", { ...query, empty: NO_CONTENT }, signal);

  const [middle] = widthOf(bbox) > MAX_HOME_DEGREES ? [] : await homeCoordinates([centerOf(bbox)], signal);
  const isAtHome = Boolean(middle);
  const crs = isAtHome && request.system === "home" ? "home" : undefined;
  const nativeQuery = { theme: selection, bbox, format, crs, resolution: firstResolution(request) };
  const native = await askSize(nativeQuery);
  if (!native) return { refusal };

  const needed = native.allowed ? 0 : Math.ceil(Math.log2(native.finest_resolution_m / native.resolution_m));
  const finest = native.resolution_m * 2 ** needed;
  const resolutions = OFFERED_HALVINGS.map((halvings) => finest * 2 ** halvings);
  const resolution = resolutions.find((metres) => metres === request.resolution) ?? finest;
  const isNative = resolution === native.resolution_m;
  const query = isNative ? nativeQuery : { ...nativeQuery, resolution: inMetres(resolution) };
  const size = isNative ? native : await askSize(query);
  return size ? { request, query, size, resolution, resolutions, isReduced: !native.allowed, isAtHome } : { refusal };
}

export function fileName({ selection, format }: CutoutRequest): string {
  return `${selection.replace("@", "-")}.${format === "tif" ? "tif" : "zip"}`;
}
