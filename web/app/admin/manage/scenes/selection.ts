// The scenes that the next change is for. They stay chosen from page to page, and through a change of filters.

import * as format from "../../../core/format";
import type { OwnScene } from "../../server/catalog";

/** Scenes that were ticked, or every scene of a layer, of which there may be too many to list. */
export type Selection = { scenes: OwnScene[] } | { layer: string; total: number };

export const NOTHING: Selection = { scenes: [] };

export const sizeOf = (selection: Selection): number =>
  "layer" in selection ? selection.total : selection.scenes.length;

/** None are known of a whole layer. */
export const knownScenes = (selection: Selection): OwnScene[] => ("scenes" in selection ? selection.scenes : []);

/** As the commands take them. */
export const selectorsOf = (selection: Selection): string[] =>
  "layer" in selection ? [selection.layer] : selection.scenes.map(({ id }) => id);

export function holds(selection: Selection, scene: OwnScene): boolean {
  return "layer" in selection || selection.scenes.some(({ id }) => id === scene.id);
}

/** Such as "photo_12.tif" or "3 scenes". */
export function subjectOf(selection: Selection): string {
  if ("layer" in selection) return `all of ${selection.layer}`;
  const [only, ...others] = selection.scenes;
  return only && others.length === 0 ? only.name : format.count(selection.scenes.length, "scene");
}

/** `onShow` stands in for a whole layer, once one of its scenes is unticked. */
export function withTicked(
  selection: Selection,
  onShow: OwnScene[],
  changed: OwnScene[],
  isTicked: boolean,
): Selection {
  const changedIds = new Set(changed.map(({ id }) => id));
  const others = ("layer" in selection ? onShow : selection.scenes).filter(({ id }) => !changedIds.has(id));
  return { scenes: isTicked ? [...others, ...changed] : others };
}

/** The value that all the known scenes share, if they do. */
export function shared(selection: Selection, valueOf: (scene: OwnScene) => string): string | undefined {
  const [first, ...others] = new Set(knownScenes(selection).map(valueOf));
  return others.length === 0 ? first : undefined;
}
