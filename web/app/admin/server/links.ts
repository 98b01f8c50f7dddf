// Links for clients, and invitations to the console.

import type { components } from "../../../generated/api";
import { read, send } from "./call";

type Schemas = components["schemas"];

export type SharedLink = Schemas["SharedLink"];
export type NewLink = Schemas["NewLink"];
export type MadeLink = Schemas["MadeLink"];

/** The status with which the server refuses to make a link during a load. */
export const LOCKED = 423;

export const readLinks = (signal: AbortSignal): Promise<Schemas["SharedLinks"]> => read("links", {}, signal);

export const makeLink = (link: NewLink): Promise<MadeLink> => send("POST", "links", link);

export const revokeLink = (id: string): Promise<void> => send("DELETE", `links/${id}`);
