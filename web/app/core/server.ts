// The only module that talks to the server. URLs are relative to the page, and carry the page's token.

import type { Feature, FeatureCollection, MultiPolygon, Point } from "geojson";
import type { Bounds, LonLat } from "./bounds";

export type Kind = "photo" | "topo" | "relief";

export interface Theme {
  name: string;
  kind: Kind;
  /** Oldest first. */
  vintages: { vintage: string; bounds: Bounds; zones: { native_scales: number[] }[] }[];
}

/** What a theme has within a box. */
export interface Timeline {
  name: string;
  /** Oldest first. */
  vintages: string[];
  attributions: Record<string, string[]>;
}

export interface Area {
  theme: string;
  bounds: Bounds;
  center: LonLat;
  scenes: number;
  scale: number;
  vintages: string[];
}

export interface Scene {
  theme: string;
  vintage: string;
  captured: string | null;
  name: string;
  resolution_m: number;
  attribution: string | null;
}

export type Place = Feature<
  Point,
  {
    name: string;
    label: string;
    kind: string;
    population: number | null;
    zoom: number;
    themes: string[];
    credit: string | null;
  }
>;

export interface Places {
  features: Place[];
  notice?: string;
  caption?: string | null;
}

export type Featured = Feature<Point, { name: string; description: string | null; theme: string | null }>;

export interface CutoutSize {
  width: number;
  height: number;
  resolution_m: number;
  crs: string;
  extent: number[];
  bytes: number;
  allowed: boolean;
  max_pixels: number;
  finest_resolution_m: number;
}

export interface Load {
  time: string;
  action: string;
  scenes_added: number;
  scenes_removed: number;
  seconds: number;
  notes: string[];
  rejects: { file: string; cause: string }[];
}

export interface Mirror {
  number: number;
  state: string;
  /** What is wrong, and the remedy. */
  detail: string | null;
  free_bytes: number | null;
  /** In commits. */
  lag: number | null;
  last_scrub: string | null;
  shares_disk_with: number[];
}

export interface Status {
  state: string;
  version: string;
  details: boolean;
  themes: { name: string; kind: Kind; tiles: number; bytes: number; scenes: number }[];
  mirrors?: Mirror[];
  scrub?: { checked: number; total: number; repaired: number; finished: string | null } | null;
  loads?: Load[];
}

interface Replies {
  themes: { revision: string; themes: Theme[] };
  areas: { areas: Area[] };
  vintages: { themes: Timeline[] };
  coverage: FeatureCollection<MultiPolygon, Scene>;
  featured: { features: Featured[] };
  elevation: { meters: number } | undefined;
  places: Places;
  "places/nearest": Places;
  "cutout/size": CutoutSize | undefined;
  status: Status;
}

export type Query = Record<string, string | number | readonly number[] | undefined>;

export const UNREACHABLE = "The server is not answering.";
const token = new URLSearchParams(location.search).get("token") ?? undefined;
export const hasToken = token !== undefined;

/** The absolute URL of a path on the server. Braces in the path stay as they are, for URL templates. */
export function url(path: string, query: Query = {}): string {
  const pairs = Object.entries({ ...query, token }).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(pairs.map(([key, value]) => [key, String(value)])).toString();
  return new URL(".", location.href).href + path + (search && `?${search}`);
}

/** Fails with a message that is fit to show. */
export async function request(address: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(address, { signal }).catch((cause: unknown) => {
    throw new Error(UNREACHABLE, { cause });
  });
  if (response.ok) return response;
  // Any other body comes from a proxy in front of a server that is down.
  const isOurs = response.headers.get("content-type")?.includes("json");
  throw new Error(isOurs ? ((await response.json()) as { error: string }).error : UNREACHABLE);
}

export async function ask<R extends keyof Replies>(route: R, query?: Query, signal?: AbortSignal): Promise<Replies[R]> {
  const response = await request(url(`api/${route}`, query), signal);
  return (response.status === 204 ? undefined : await response.json()) as Replies[R];
}

/** A picture of any extent in any system, transparent where there is no imagery. */
export function pictureUrl(selection: string, crs: string, extent: number[], width: number, height: number): string {
  const operation = { service: "WMS", version: "1.3.0", request: "GetMap", format: "image/png", transparent: "TRUE" };
  return url("wms", { ...operation, layers: selection, styles: "", crs, bbox: extent, width, height });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Runs `task` now, and again a while after each run ends, but not while the page is hidden. */
export function poll(seconds: number, task: () => Promise<void>): void {
  const run = (): void => {
    void task().finally(() => setTimeout(() => requestAnimationFrame(run), seconds * 1000));
  };
  run();
}
