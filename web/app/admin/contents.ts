// The console's pages, and who has each. A page's code is `pages/NAME.ts`, which is fetched when it is first shown.

import {
  Activity,
  Crosshair,
  History,
  type IconNode,
  Images,
  Landmark,
  Layers,
  ListChecks,
  Shapes,
  Share2,
  Upload,
} from "lucide";
import { address, type Page, type PageName } from "./page";
import type { Session } from "./server/session";

export interface Entry {
  name: PageName;
  title: string;
  shape: IconNode;
  audience: "everyone" | "operators";
}

interface PageModule {
  show(page: Page): void | Promise<void>;
}

const FIRST: Entry = { name: "upload", title: "Upload", shape: Upload, audience: "everyone" };
const ENTRIES: Entry[] = [
  FIRST,
  { name: "jobs", title: "Jobs", shape: ListChecks, audience: "everyone" },
  { name: "scenes", title: "Scenes", shape: Images, audience: "everyone" },
  { name: "place", title: "Place", shape: Crosshair, audience: "everyone" },
  { name: "themes", title: "Themes", shape: Layers, audience: "everyone" },
  { name: "overlays", title: "Overlays", shape: Shapes, audience: "operators" },
  { name: "site", title: "Site", shape: Landmark, audience: "operators" },
  { name: "history", title: "History", shape: History, audience: "everyone" },
  { name: "share", title: "Share", shape: Share2, audience: "everyone" },
  { name: "status", title: "Status", shape: Activity, audience: "operators" },
];

const MODULES = import.meta.glob<PageModule>("./pages/*.ts");

export const entriesFor = ({ role }: Session): Entry[] =>
  ENTRIES.filter(({ audience }) => audience === "everyone" || role === "operator");

/** The one that the address names, if this person has it, or else the first. */
export const currentEntry = (session: Session): Entry =>
  entriesFor(session).find(({ name }) => name === address().name) ?? FIRST;

export async function moduleOf({ name }: Entry): Promise<PageModule> {
  const module = await MODULES[`./pages/${name}.ts`]?.().catch(() => undefined);
  // The server may be down, or be a newer Terra whose files have other names.
  if (!module) throw new Error("This page did not load. Reload to try again.");
  return module;
}
