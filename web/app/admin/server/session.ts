// Signing in and out.

import type { components } from "../../../generated/api";
import { messageOf } from "../../core/server";
import { adminUrl, call, read, RefusalError, send } from "./call";

export type Session = components["schemas"]["Session"];

/** The token that someone has just offered lets nobody in. */
export class TokenRefusedError extends Error {}

export const readSession = (signal?: AbortSignal): Promise<Session> => read("session", {}, signal);

/** Swaps the token for a cookie that no script can read. */
export async function signIn(token: string): Promise<Session> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  await call(adminUrl("session"), { method: "POST", headers }).catch((error: unknown) => {
    const isRefused = error instanceof RefusalError && !error.hasNoConsole;
    throw isRefused ? new TokenRefusedError(messageOf(error)) : error;
  });
  return readSession().catch((error: unknown) => {
    const isCookieLost = error instanceof RefusalError && error.isUnauthorized;
    throw isCookieLost ? new TokenRefusedError("This browser did not keep the cookie. Allow cookies here.") : error;
  });
}

export const signOut = (): Promise<void> => send("DELETE", "session");
