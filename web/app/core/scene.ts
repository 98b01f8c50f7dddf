// One scene: its name as a layer, its addresses, and how it is described.

import type { Bounds, LonLat } from "./bounds";
import * as format from "./format";
import type { Scene, SceneRecord } from "./replies";
import { ask, readJson, url } from "./server";

export const ONLY_STORED_PART = "Its file is out of reach, so what other scenes hide of it is missing.";

export const HOW_PLACED: Record<Scene["properties"]["placed"], string> = {
  file: "By its own georeference",
  points: "By control points",
  rough: "Roughly, from an index. Its position, size and direction may be far off.",
  matched: "By matching it to other imagery",
};

export const isRough = (scene: Scene): boolean => scene.properties.placed === "rough";

/** The selection that shows it by itself. */
export const alone = ({ id, properties }: Scene): string => `${properties.theme}@${id ?? ""}`;

export const boundsOf = (scene: Scene): Bounds => scene.bbox as Bounds;

export const dateOf = ({ properties }: Scene): string => format.vintage(properties.captured ?? properties.vintage);

export const askRecord = (id: string, signal?: AbortSignal): Promise<SceneRecord> =>
  readJson(url(`api/scenes/${encodeURIComponent(id)}`), signal);

/** Within each theme, the one on top first. */
export async function askScenesAt([lon, lat]: LonLat, signal: AbortSignal): Promise<Scene[]> {
  const features: { properties: object }[] = (await ask("coverage", { lon, lat }, signal)).features;
  return features.filter((feature): feature is Scene => "vintage" in feature.properties);
}

export const recordUrl = (scene: Scene): string => url("scene", { id: scene.id });

/** The whole scene, within a square of so many pixels. */
export function previewUrl(scene: Scene, pixels: number, type: "webp" | "tif" = "webp"): string {
  return url("api/cutout", { theme: alone(scene), bbox: boundsOf(scene), format: type, width: pixels, height: pixels });
}

/** Such as "roll 12 · frame 45". */
export function firstFields({ properties }: Scene, count: number): string {
  const fields = Object.entries(properties.fields).slice(0, count);
  return format.facts(...fields.map(([name, value]) => `${format.fieldName(name)} ${value}`));
}
