// Importing place names.

import { type Child, div, el } from "../../../core/dom";
import * as format from "../../../core/format";
import type { Job } from "../../server/jobs";
import { abandon, type PlacesReport, type RequestOf } from "../../server/manage";
import { dialog } from "../../ui/dialog";
import { field, input } from "../../ui/form";
import type { PickedFile } from "../../upload/picker";
import { uploadFiles } from "../../upload/send";
import { fillWithChange } from "../change-form";
import { shortList } from "../lists";

function remarks(job: Job): Child[] {
  const { imported, rejected, rejects, places } = job.report as PlacesReport;
  const causes = rejects.map(({ path, cause }) => `${path}: ${cause}`);
  return [
    el("p", {}, `Read ${format.count(imported, "name")}. Search now knows ${format.count(places, "place")}.`),
    rejected > 0 && el("p", {}, `${format.count(rejected, "row")} could not be used:`),
    shortList(causes, rejected),
  ];
}

export async function importPlaces(files: PickedFile[]): Promise<void> {
  const host = div("");
  const box = dialog("Import place names", host);
  const delivery = await uploadFiles(files, host);
  if (delivery === null) return;
  if (!box.open) return abandon(delivery);
  const discard = (): void => abandon(delivery);
  box.addEventListener("close", discard);

  const credit = input("credit");
  const request = (): RequestOf<"places_import"> => ({
    kind: "places_import",
    delivery,
    credit: credit.value.trim() || undefined,
  });
  const fields = [
    shortList(files.map(({ path }) => path)),
    el("p", {}, "Place names are public: anyone who can reach this site can find them."),
    field("Credit", credit, "For your own CSV and GeoJSON files. The default is the file's name."),
  ];
  const change = { verb: "Import", fields, request, remarks, done: "Imported" };
  fillWithChange(box, host, change, () => box.removeEventListener("close", discard));
  credit.focus();
}
