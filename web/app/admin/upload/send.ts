// Shows an upload as it goes.

import { fill } from "../../core/dom";
import { bytes, count, facts, number } from "../../core/format";
import { reasonOf } from "../../core/server";
import { Meter, timeLeft } from "../jobs/meter";
import { createDelivery, discardDelivery } from "../server/deliveries";
import { problem } from "../ui/layout";
import { forget } from "./memory";
import type { PickedFile } from "./picker";
import { type Ending, startTransfer, type Transfer } from "./transfer";

const REDRAW_MS = 250;
/** The rate is that of the last twenty seconds, once there are two. */
const MAX_SAMPLES = 80;
const MIN_SAMPLES = 8;

export async function showTransfer(transfer: Transfer, host: HTMLElement, stopLabel: string): Promise<Ending> {
  const meter = new Meter("Progress of the upload", stopLabel, () => transfer.pause());
  fill(host, meter.element);
  let samples: { time: number; bytes: number }[] = [];
  const draw = (): void => {
    const { sentBytes, sentFiles, files, isWaiting } = transfer;
    const now = { time: performance.now(), bytes: sentBytes - transfer.resumedBytes };
    samples = isWaiting ? [] : [...samples.slice(-MAX_SAMPLES), now];
    const [first = now] = samples;
    const bytesPerSecond = (1000 * (now.bytes - first.bytes)) / (now.time - first.time);
    const isKnown = samples.length >= MIN_SAMPLES && bytesPerSecond > 0;
    const figures = facts(
      `${number(sentFiles)} of ${count(files.length, "file")}`,
      `${bytes(sentBytes)} of ${bytes(transfer.bytes)}`,
      isKnown && timeLeft((transfer.bytes - sentBytes) / bytesPerSecond),
    );
    const step = isWaiting ? "The connection is lost. The upload goes on when it is back." : "Uploading";
    meter.show(step, figures, sentBytes / Math.max(transfer.bytes, 1));
  };
  draw();
  const timer = setInterval(draw, REDRAW_MS);
  const ending = await transfer.ended;
  clearInterval(timer);
  fill(host);
  return ending;
}

/** Why an upload did not send everything, if that was not the person's wish. */
export function troubleOf(ending: Ending): string | undefined {
  if (ending.state === "refused") return `The upload has stopped. ${reasonOf(ending.cause)}`;
  if (ending.state !== "partly sent") return undefined;
  const [{ path, cause } = { path: "", cause: "" }] = ending.failed;
  const files = ending.failed.length === 1 ? path : `${count(ending.failed.length, "file")}, such as ${path},`;
  return `${files} could not be uploaded: ${cause}.`;
}

/** For a form that takes a few files. Gives their delivery, or null with the cause shown in `host`. */
export async function uploadFiles(files: PickedFile[], host: HTMLElement): Promise<string | null> {
  try {
    const { id } = await createDelivery();
    const ending = await showTransfer(startTransfer(id, files), host, "Cancel");
    if (ending.state === "sent") return id;
    const trouble = troubleOf(ending);
    fill(host, trouble !== undefined && problem(trouble));
    await forget(id);
    await discardDelivery(id);
  } catch (error) {
    fill(host, problem(reasonOf(error)));
  }
  return null;
}
