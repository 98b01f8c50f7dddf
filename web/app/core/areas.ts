// The areas of imagery. `areas` holds the server's first page of them, and the rest are asked for by place.

import type { LonLat } from "./bounds";
import type { Area } from "./replies";
import { ask } from "./server";
import { areas } from "./state";

/** The most that the server lists at once. */
const PAGE_AREAS = 500;

export const mayHaveMoreAreas = (): boolean => areas.value.length >= PAGE_AREAS;

export const nearestArea = async (near: LonLat): Promise<Area | undefined> => (await ask("areas", { near })).areas[0];
