// The only module that talks to the server. URLs are relative to the page, and carry the page's token.

import { capitalised } from "./format";
import type { Problem, Reply, Route } from "./replies";

export type Query = Record<string, string | number | readonly number[] | undefined>;

export const NO_CONTENT = 204;
const UNAUTHORIZED = 401;
const NOT_FOUND = 404;

/** The server gave no answer at all, as opposed to a refusal. */
export class UnreachableError extends Error {
  constructor(cause?: unknown) {
    super("The server is not answering.", { cause });
  }
}

/** The server does not know the request's token. */
export class UnknownTokenError extends Error {}

/** What was asked for is not on the server, or not for this token. */
export class NotFoundError extends Error {}

export const pageToken = new URLSearchParams(location.search).get("token") ?? undefined;
export const hasToken = pageToken !== undefined;

/**
 * The absolute URL of a path on the server. Braces in the path stay as they are, for URL templates.
 * A `token` in the query, even an undefined one, takes the place of the page's.
 */
export function url(path: string, query: Query = {}): string {
  const token = "token" in query ? query.token : pageToken;
  const pairs = Object.entries({ ...query, token }).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(pairs.map(([key, value]) => [key, String(value)])).toString();
  return new URL(".", location.href).href + path + (search && `?${search}`);
}

/** Fails with a message that is fit to show. */
export async function request(address: string, signal?: AbortSignal, posted?: Blob): Promise<Response> {
  const response = await fetch(address, { signal, method: posted ? "POST" : "GET", body: posted }).catch(
    (cause: unknown) => {
      throw new UnreachableError(cause);
    },
  );
  if (response.ok) return response;
  // An error that is not JSON comes from a proxy in front of a server that is down.
  if (!response.headers.get("content-type")?.includes("json")) throw new UnreachableError();
  const problem = (await response.json()) as Problem;
  if (response.status === NOT_FOUND) throw new NotFoundError(problem.error);
  throw response.status === UNAUTHORIZED ? new UnknownTokenError(problem.error) : new Error(problem.error);
}

export async function readJson<T>(address: string, signal?: AbortSignal, posted?: Blob): Promise<T> {
  const response = await request(address, signal, posted);
  if (response.status === NO_CONTENT) return undefined as T;
  return (await response.json().catch((cause: unknown) => {
    throw new UnreachableError(cause);
  })) as T;
}

export const ask = <R extends Route>(route: R, query?: Query, signal?: AbortSignal, posted?: Blob): Promise<Reply<R>> =>
  readJson(url(`api/${route}`, query), signal, posted);

/** A picture of any extent in any system, transparent where there is no imagery. */
export function pictureUrl(
  selection: string,
  crs: string,
  extent: number[],
  width: number,
  height: number,
  { style = "", ...colours }: Query = {},
): string {
  const operation = { service: "WMS", version: "1.3.0", request: "GetMap", format: "image/png", transparent: "TRUE" };
  return url("wms", { ...operation, layers: selection, styles: style, crs, bbox: extent, width, height, ...colours });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A refusal as a sentence. The server starts one with the parameter at fault, which means nothing on the map. */
export function reasonOf(error: unknown): string {
  const text = capitalised(messageOf(error).replace(/^[a-z]+: /, ""));
  return text.endsWith(".") ? text : `${text}.`;
}

/** For a poll. A server that is paused still takes connections, so only a time limit shows that it has stopped. */
export const timeLimit = (seconds: number): AbortSignal => AbortSignal.timeout(seconds * 1000);

/** Runs `task` now, and again a while after each run ends, but not while the page is hidden. */
export function poll(seconds: number, task: () => Promise<void>): void {
  const run = (): void => {
    void task().finally(() => setTimeout(() => requestAnimationFrame(run), seconds * 1000));
  };
  run();
}
