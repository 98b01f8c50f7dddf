// The first step: a place to drop files, and the uploads that have not been published yet.

import { button, div, el, fill, span } from "../../core/dom";
import { bytes, count, facts } from "../../core/format";
import { reasonOf } from "../../core/server";
import { complain } from "../../core/toast";
import { duration } from "../jobs/meter";
import { goTo, type Page, pageLink } from "../page";
import { createDelivery, type ListedDelivery, readUploads, type Uploads } from "../server/deliveries";
import { problem, section, when } from "../ui/layout";
import { discardIfConfirmed } from "./discard";
import { forgetAllBut } from "./memory";
import { filePicker, type PickedFile } from "./picker";
import { steps } from "./steps";
import { startTransfer, transfers } from "./transfer";

const DAY_SECONDS = 86_400;

export async function showStart({ root, signal }: Page): Promise<void> {
  const { deliveries, limits } = await readUploads(signal);
  void forgetAllBut([...deliveries.map(({ id }) => id), ...transfers.keys()]);

  const refusal = div("");
  const begin = async (files: PickedFile[]): Promise<void> => {
    requireWithin(limits, files);
    const { id } = await createDelivery();
    startTransfer(id, files);
    goTo("upload", { delivery: id });
  };
  const hint =
    "Orthophotos, height models, scans and maps, with their world files and any spreadsheet that lists them. " +
    "You will see everything before it is published.";
  const picker = filePicker({ prompt: "Drop a folder, files or a zip here", hint, folders: true }, (files) => {
    begin(files).catch((error: unknown) => fill(refusal, problem(reasonOf(error))));
  });
  const keptFor =
    limits.keep_seconds < DAY_SECONDS
      ? duration(limits.keep_seconds)
      : count(Math.round(limits.keep_seconds / DAY_SECONDS), "day");
  const bounds = `Up to ${bytes(limits.max_bytes)} and ${count(limits.max_files, "file")} at a time. An upload that is not published is kept for ${keptFor}.`;
  const unfinished = deliveries.filter(({ file_count, id }) => file_count > 0 || transfers.has(id));
  fill(
    root,
    div(
      "stack",
      steps("Upload"),
      picker,
      refusal,
      span("detail", bounds),
      unfinished.length > 0 && section("Not published yet", el("ul", { className: "stack" }, ...unfinished.map(entry))),
    ),
  );
}

/** The server would say so too, but only once that much had been sent. */
function requireWithin({ max_bytes, max_files }: Uploads["limits"], files: PickedFile[]): void {
  const total = files.reduce((sum, { file }) => sum + file.size, 0);
  if (total > max_bytes)
    throw new Error(`That is ${bytes(total)}, and one upload may be ${bytes(max_bytes)}. Upload it in parts.`);
  if (files.length > max_files) {
    throw new Error(
      `That is ${count(files.length, "file")}, and one upload may have ${count(max_files, "file")}. Upload it in parts.`,
    );
  }
}

function stateOf(delivery: ListedDelivery): string {
  if (delivery.in_use) return "being published";
  if (transfers.has(delivery.id)) return "uploading";
  if (delivery.received_bytes < delivery.bytes) return "partly uploaded";
  return delivery.rejected_count > 0 ? `${count(delivery.rejected_count, "file")} left out` : "waiting for review";
}

function entry(delivery: ListedDelivery): HTMLElement {
  const about = facts(count(delivery.file_count, "file"), bytes(delivery.bytes), stateOf(delivery), delivery.by);
  const href = pageLink("upload", { delivery: delivery.id });
  const discard = (): void => {
    discardIfConfirmed(delivery.id, delivery.name).then((isGone) => (item.hidden = isGone), complain);
  };
  const item = el(
    "li",
    { className: "box delivery" },
    div(
      "text",
      el("a", { className: "name", href }, delivery.name || "Upload"),
      span("detail", when(delivery.created), ` · ${about}`),
    ),
    !delivery.in_use && button("Discard", discard, undefined, "button quiet"),
    el("a", { className: "button", href }, "Continue"),
  );
  return item;
}
