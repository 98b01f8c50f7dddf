// How to cite a scene, and on what terms it may be used.

import * as format from "../core/format";
import type { Scene } from "../core/replies";
import { url } from "../core/server";

const MEDIA = { photo: "Aerial photograph", topo: "Map", relief: "Elevation model", values: "Data set" };
/** The fields by which an archive finds a frame. */
const SHELF_MARKS = ["collection", "project", "flight", "roll", "frame"];
const NAMES_FOR_RIGHTS = /rights|licen[cs]e|copyright|terms/i;

/** It holds no token, and stays the same when the scene is corrected or its theme renamed. */
export const permanentLink = (scene: Scene): string => url("scene", { id: scene.id, token: undefined });

export const isAboutRights = (name: string): boolean => NAMES_FOR_RIGHTS.test(name);

/** From its fields, and else from the file's own tags. */
export function rights({ properties }: Scene): string[] {
  const among = (pairs: Record<string, string>): string[] =>
    Object.entries(pairs).flatMap(([name, value]) => (isAboutRights(name) ? [value] : []));
  const given = among(properties.fields);
  return given.length > 0 ? given : among(properties.tags);
}

export function citation(scene: Scene, collection: string): string {
  const { name, kind, captured, vintage, attribution, fields } = scene.properties;
  const date = captured ?? (vintage === "undated" ? "n.d." : vintage);
  const marks = SHELF_MARKS.flatMap((field) => (fields[field] ? [`${format.fieldName(field)} ${fields[field]}`] : []));
  const work = `${fields.title ?? name} [${MEDIA[kind]}]`;
  const opening = attribution === null ? `${work} (${date})` : `${attribution} (${date}). ${work}`;
  return `${opening}. ${[collection, ...marks].join(", ")}. ${permanentLink(scene)}`;
}
