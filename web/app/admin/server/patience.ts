// Waiting for a server that is out of reach, as when the network is lost or the server restarts.

import { UNAVAILABLE } from "../../core/http-status";
import { pause } from "../../core/pause";
import { UnreachableError } from "../../core/server";
import { RefusalError } from "./call";

export const OUT_OF_REACH = "The server is not answering. Trying again…";

export const RETRY_MS = 1500;

const mayPass = (error: unknown): boolean =>
  error instanceof UnreachableError || (error instanceof RefusalError && error.status === UNAVAILABLE);

/** Repeats a call until the server answers it, and calls `onWait` before each wait. */
export async function patiently<T>(call: () => Promise<T>, onWait: () => void, signal?: AbortSignal): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (!mayPass(error)) throw error;
    }
    onWait();
    await pause(RETRY_MS);
  }
}
