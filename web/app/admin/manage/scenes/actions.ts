// Withdrawing, aligning and balancing scenes. Each shows its dry run first.

import { type Choice, note } from "../../../core/dom";
import * as format from "../../../core/format";
import type { Theme } from "../../../core/replies";
import { ask } from "../../../core/server";
import { layerOf } from "../../jobs/outcome";
import type { OwnTheme } from "../../server/catalog";
import type { RequestOf } from "../../server/manage";
import { field, menu } from "../../ui/form";
import { openChange } from "../change-form";
import { scenePreview, sceneRemarks } from "./report";
import { type Selection, selectorsOf, shared, subjectOf } from "./selection";

const REPORTING = { preview: scenePreview, remarks: sceneRemarks };
/** No layer's name has a space. */
const EVEN = " even";
const OFF = " off";

type Dated = Pick<OwnTheme, "name" | "title" | "vintages">;

function layerChoices(themes: Dated[]): Choice[] {
  return themes.flatMap(({ name, title, vintages }) =>
    vintages.toReversed().map((date): Choice => [`${name}@${date}`, format.facts(title ?? name, format.vintage(date))]),
  );
}

/** Imagery to match may be anyone's that is public, as well as one's own. */
async function references(isWanted: (theme: Theme) => boolean): Promise<Choice[]> {
  const { themes } = await ask("themes");
  const dated = themes
    .filter(isWanted)
    .map((theme) => ({ ...theme, vintages: theme.vintages.map(({ vintage }) => vintage) }));
  return layerChoices(dated);
}

const ownLayer = (selection: Selection): string | undefined =>
  "layer" in selection ? selection.layer : shared(selection, layerOf);

export function openWithdraw(selection: Selection, onDone: () => void): void {
  const request = (): RequestOf<"withdraw"> => ({ kind: "withdraw", scenes: selectorsOf(selection) });
  const change = { verb: "Withdraw", isDestructive: true, request, ...REPORTING, done: "Withdrawn" };
  openChange(`Withdraw ${subjectOf(selection)}`, change, onDone);
}

export async function openAlign(selection: Selection, onDone: () => void): Promise<void> {
  const others = (await references(() => true)).filter(([layer]) => layer !== ownLayer(selection));
  const reference = menu("to", [["", "Choose imagery…"], ...others]);
  const request = (): RequestOf<"align"> => {
    if (!reference.value) throw new Error("Choose the imagery to match them against.");
    return { kind: "align", scenes: selectorsOf(selection), to: reference.value };
  };
  const fields = [field("Match against", reference, "Imagery of the same ground, whose position you trust")];
  const introduction = note("Terra finds the same features in both, and moves these scenes onto the other imagery.");
  const change = { verb: "Align", fields, request, ...REPORTING, done: "Aligned" };
  openChange(`Align ${subjectOf(selection)}`, change, onDone, introduction);
}

export async function openBalance(selection: Selection, themes: OwnTheme[], onDone: () => void): Promise<void> {
  const photos = themes.filter(({ kind }) => kind === "photo");
  const wholeThemes = photos.map(({ name, title }): Choice => [name, format.facts(title ?? name, "each year")]);
  const layer = menu("layer", [...layerChoices(photos), ...wholeThemes], ownLayer(selection));
  const matches = await references(({ kind }) => kind === "photo");
  const colours = menu("colours", [
    [EVEN, "Even them out among themselves"],
    ...matches.map(([name, label]): Choice => [name, `Match ${label}`]),
    [OFF, "Go back to the files' own colours"],
  ]);
  const request = (): RequestOf<"balance"> => {
    if (!layer.value) throw new Error("Choose the photos to balance.");
    const balance = { kind: "balance", layer: layer.value } as const;
    if (colours.value === EVEN) return balance;
    return colours.value === OFF ? { ...balance, off: true } : { ...balance, match: colours.value };
  };
  const fields = [field("Photos", layer), field("Colours", colours)];
  const introduction = note("This evens out colour and hides the seams. All the photos of a year are done together.");
  openChange("Balance", { verb: "Balance", fields, request, ...REPORTING, done: "Balanced" }, onDone, introduction);
}
