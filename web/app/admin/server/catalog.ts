// The themes, scenes and past changes of the projects of whoever is signed in.

import type { components } from "../../../generated/api";
import type { Query } from "../../core/server";
import { read } from "./call";

type Schemas = components["schemas"];

export type OwnTheme = Schemas["OwnTheme"];
export type OwnScene = Schemas["OwnScene"];
export type Change = Schemas["PastChange"];

export const readThemes = (signal?: AbortSignal): Promise<Schemas["OwnThemes"]> => read("themes", {}, signal);

export const readScenes = (query: Query, signal?: AbortSignal): Promise<Schemas["OwnScenes"]> =>
  read("scenes", query, signal);

export const readHistory = (query: Query, signal?: AbortSignal): Promise<Schemas["History"]> =>
  read("history", query, signal);
