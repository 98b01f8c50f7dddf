// The sending of some files into a delivery. It goes on while other pages of the console are shown.

import { messageOf } from "../../core/server";
import { type Delivery, discardFile, fileUrl, isWhole, readDelivery, type UploadedFile } from "../server/deliveries";
import { patiently } from "../server/patience";
import { expected, type ExpectedFile, forget, recallList, rememberCopies, rememberList } from "./memory";
import type { PickedFile } from "./picker";
import { BadFileError, sendFile } from "./tus";

/** A browser opens six connections to a server, and the pages need some. */
const FILES_AT_ONCE = 4;

export interface FailedFile {
  path: string;
  cause: string;
}

export type Ending =
  | { state: "sent" }
  /** All the others were sent. */
  | { state: "partly sent"; failed: FailedFile[] }
  | { state: "refused"; cause: string }
  | { state: "paused" };

/** By delivery. */
export const transfers = new Map<string, Transfer>();

export function startTransfer(delivery: string, files: PickedFile[]): Transfer {
  const transfer = new Transfer(delivery, files);
  transfers.set(delivery, transfer);
  void transfer.ended.then(() => transfers.delete(delivery));
  return transfer;
}

export class Transfer {
  readonly ended: Promise<Ending>;
  readonly files: PickedFile[];
  readonly bytes: number;
  sentFiles = 0;
  sentBytes = 0;
  /** Of those, what the server had before this began. */
  resumedBytes = 0;
  isWaiting = false;
  readonly #delivery: string;
  readonly #stopper = new AbortController();
  readonly #failed: FailedFile[] = [];

  constructor(delivery: string, files: PickedFile[]) {
    this.#delivery = delivery;
    this.files = files;
    this.bytes = files.reduce((total, { file }) => total + file.size, 0);
    this.ended = this.#run(files);
  }

  pause(): void {
    this.#stopper.abort();
  }

  async #run(files: PickedFile[]): Promise<Ending> {
    try {
      const list = await this.#sendAll(files);
      if (this.#failed.length > 0) return { state: "partly sent", failed: this.#failed };
      const delivery = await this.#ask(() => readDelivery(this.#delivery));
      if (missingFiles(delivery, list).length === 0) await forget(this.#delivery);
      return { state: "sent" };
    } catch (error) {
      if (this.#stopper.signal.aborted) return { state: "paused" };
      this.#stopper.abort();
      return { state: "refused", cause: messageOf(error) };
    }
  }

  /** Gives all that the delivery is to hold. */
  async #sendAll(files: PickedFile[]): Promise<ExpectedFile[]> {
    const earlier = new Map((await recallList(this.#delivery)).map((file) => [file.path, file]));
    const begun = await this.#resumable(files, earlier);
    for (const picked of files) earlier.set(picked.path, expected(picked));
    const list = [...earlier.values()];
    await rememberList(this.#delivery, list);
    void rememberCopies(this.#delivery, files);

    for (const file of begun.values()) this.resumedBytes += file.received_bytes;
    this.sentBytes = this.resumedBytes;
    // The senders share one iterator, so each file is taken once.
    const queue = files.values();
    const sender = async (): Promise<void> => {
      for (const picked of queue) await this.#sendOne(picked, begun.get(picked.path));
    };
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, sender));
    return list;
  }

  /** What the server has of these very files. What it has of others under their paths is discarded, never added to. */
  async #resumable(files: PickedFile[], earlier: Map<string, ExpectedFile>): Promise<Map<string, UploadedFile>> {
    const delivery = await this.#ask(() => readDelivery(this.#delivery));
    const onServer = new Map(delivery.files.map((file) => [file.path, file]));
    const begun = new Map<string, UploadedFile>();
    for (const { path, file } of files) {
      const uploaded = onServer.get(path);
      if (!uploaded) continue;
      if (uploaded.bytes === file.size && earlier.get(path)?.modified === file.lastModified) begun.set(path, uploaded);
      else await this.#ask(() => discardFile(uploaded));
    }
    return begun;
  }

  async #sendOne(picked: PickedFile, begun: UploadedFile | undefined): Promise<void> {
    let counted = begun?.received_bytes ?? 0;
    const onProgress = (sentBytes: number): void => {
      this.isWaiting = false;
      this.sentBytes += sentBytes - counted;
      counted = sentBytes;
    };
    try {
      const address = begun && fileUrl(begun);
      const sending = { delivery: this.#delivery, picked, address, signal: this.#stopper.signal, onProgress };
      if (!begun || !isWhole(begun)) await sendFile({ ...sending, onWait: () => (this.isWaiting = true) });
    } catch (error) {
      if (!(error instanceof BadFileError)) throw error;
      this.#failed.push({ path: picked.path, cause: error.message });
    }
    onProgress(picked.file.size);
    this.sentFiles += 1;
  }

  #ask<T>(call: () => Promise<T>): Promise<T> {
    return patiently(call, () => (this.isWaiting = true), this.#stopper.signal);
  }
}

/** The paths that have not wholly arrived: those that the server has begun, and those that this browser has listed. */
export function missingFiles(delivery: Delivery, list: ExpectedFile[]): string[] {
  const missing = new Set(list.map(({ path }) => path));
  for (const file of delivery.files) {
    if (isWhole(file)) missing.delete(file.path);
    else missing.add(file.path);
  }
  return [...missing];
}
