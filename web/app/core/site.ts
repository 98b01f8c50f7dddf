// What the operator has said of the site: its title, logo, first view, units and home system.

import type { LonLat } from "./bounds";
import type { Site } from "./replies";
import { ask, url } from "./server";
import { Signal } from "./signal";

export const DEFAULT_TITLE = "Terra";

export const site = new Signal<Site>({
  title: DEFAULT_TITLE,
  about: null,
  logo_version: null,
  units: null,
  view: { at: null, layers: [], overlays: null },
  crs: null,
});

export const readSite = (signal?: AbortSignal): Promise<Site> => ask("site", {}, signal);

/** If the server does not answer, the settings stay as they were: the map can do without them. */
export const refreshSite = (): Promise<void> =>
  readSite().then(
    (settings) => site.set(settings),
    () => undefined,
  );

/** The logo is public, so its address needs no token. */
export const logoUrl = ({ logo_version }: Site): string | undefined =>
  logo_version === null ? undefined : url("api/site/logo", { v: logo_version, token: undefined });

/** Whether the operator has given it a name, a line or a logo. */
export const isBranded = ({ title, about, logo_version }: Site): boolean =>
  title !== DEFAULT_TITLE || about !== null || logo_version !== null;

/** The first view as the end of a link; empty if there is none. */
export function viewFragment({ at, layers, overlays }: Site["view"]): string {
  const stack = layers.map(({ layer, opacity }) => (opacity < 1 ? `${layer}:${opacity}` : layer));
  const fields = [
    at && `at=${at.lat},${at.lon},${at.scale}`,
    stack.length > 0 && `layers=${stack.join(",")}`,
    overlays && `overlays=${overlays.join(",")}`,
  ].filter(Boolean);
  return fields.length > 0 ? `#${fields.join("&")}` : "";
}

/** With its unit, which many names give already, as in "NAD83 / Iowa North (ftUS)". */
export const systemName = ({ name, unit }: NonNullable<Site["crs"]>): string =>
  unit === null || /\((m|ft|ftUS)\)$/.test(name) ? name : `${name} (${unit})`;

/** Each point's two coordinates in the home system, or null if it is far outside that. Empty if there is no such system. */
export async function homeCoordinates(points: LonLat[], signal?: AbortSignal): Promise<(number[] | null)[]> {
  if (!site.value.crs || points.length === 0) return [];
  return (await ask("site/coordinates", { points: points.flat() }, signal)).points;
}
