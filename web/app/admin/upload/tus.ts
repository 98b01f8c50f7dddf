// Sends one file by tus, for as long as it takes the network or the server to come back.

import { DetailedError, Upload } from "tus-js-client";
import { BAD_REQUEST, NOT_FOUND } from "../../core/http-status";
import { pause } from "../../core/pause";
import type { Problem } from "../../core/replies";
import { uploadsUrl } from "../server/deliveries";
import { RETRY_MS } from "../server/patience";
import type { PickedFile } from "./picker";

/** Proxies limit the size of a request. */
const CHUNK_BYTES = 32 << 20;
/** A smaller file goes in the request that creates it. That cannot be resumed, and has little to lose. */
const MAX_SINGLE_REQUEST_BYTES = 1 << 20;
/** A connection can die with no error. */
const STALL_MS = 45_000;

/** No answer, a stale offset, a file that its last request still holds, or a server that is down or busy. */
const PASSING_STATUSES = [0, 408, 409, 423, 429, 502, 503, 504];

/** This file cannot be sent, and the others can. */
export class BadFileError extends Error {}

export interface Sending {
  delivery: string;
  picked: PickedFile;
  /** Where it has been begun, if it has. */
  address: string | undefined;
  signal: AbortSignal;
  onProgress: (sentBytes: number) => void;
  onWait: () => void;
}

/** Fails with the server's words if it refuses the file. */
export async function sendFile(sending: Sending): Promise<void> {
  for (;;) {
    sending.signal.throwIfAborted();
    const failure = await attempt(sending);
    if (!failure) return;
    sending.signal.throwIfAborted();

    const response = failure instanceof DetailedError ? failure.originalResponse : null;
    const status = response?.getStatus() ?? 0;
    if (status === NOT_FOUND && sending.address !== undefined) {
      sending.address = undefined;
      continue;
    }
    if (!PASSING_STATUSES.includes(status)) {
      const body = response?.getHeader("content-type")?.includes("json") ? response.getBody() : "";
      const cause = body ? (JSON.parse(body) as Problem).error : `the server answered ${status}`;
      throw status === BAD_REQUEST ? new BadFileError(cause) : new Error(cause);
    }
    await requireReadable(sending.picked.file);
    sending.onWait();
    await pause(RETRY_MS);
  }
}

/** Gives the failure, if there is one. */
function attempt(sending: Sending): Promise<Error | undefined> {
  const { path, file } = sending.picked;
  return new Promise((resolve) => {
    let stall: number | undefined;
    const end = (failure?: Error): void => {
      clearTimeout(stall);
      sending.signal.removeEventListener("abort", giveUp);
      resolve(failure);
    };
    const giveUp = (): void => {
      void upload.abort();
      end(new Error("the connection was dropped"));
    };
    const watchForStall = (): void => {
      clearTimeout(stall);
      stall = setTimeout(giveUp, STALL_MS);
    };
    const upload = new Upload(file, {
      // Given both, the client would begin the file again after any error from a proxy.
      ...(sending.address === undefined ? { endpoint: uploadsUrl() } : { uploadUrl: sending.address }),
      metadata: { filename: file.name, relativePath: path, delivery: sending.delivery },
      chunkSize: CHUNK_BYTES,
      uploadDataDuringCreation: file.size <= MAX_SINGLE_REQUEST_BYTES,
      storeFingerprintForResuming: false,
      retryDelays: null,
      onUploadUrlAvailable: () => (sending.address = upload.url ?? undefined),
      onProgress: (sentBytes) => {
        watchForStall();
        sending.onProgress(sentBytes);
      },
      onSuccess: () => end(),
      onError: end,
    });
    sending.signal.addEventListener("abort", giveUp);
    watchForStall();
    upload.start();
  });
}

/** A file that has changed or gone since it was chosen fails just as a lost network does. */
async function requireReadable(file: File): Promise<void> {
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new BadFileError("it has been changed, moved or unplugged since it was chosen");
    });
}
