// The state of the page. Features talk to one another through these signals.

import type { LonLat } from "./bounds";
import type { Units } from "./format";
import type { Area, OpeningView, SceneRecord, Theme, Timeline } from "./replies";
import { Signal } from "./signal";

/** Where the map looks. `scale` is the grid's, but may be fractional: 10 is one metre of ground per CSS pixel. */
export interface Camera {
  center: LonLat;
  scale: number;
}

export interface Layer {
  /** `photo` for every vintage with the newest on top, `photo@2021` for one, `photo@ID` for one scene, or `relief@A..B`. */
  selection: string;
  opacity: number;
}

export interface Swipe {
  /** What is shown left of the divider, in place of the layers. */
  selection: string;
  /** From 0 at the left edge to 1 at the right. */
  position: number;
}

/** What the warehouse holds. */
export const revision = new Signal<string | null>(null);
export const themes = new Signal<Theme[]>([]);
/** What the server was started to show, among other imagery. */
export const opening = new Signal<OpeningView | null>(null);
/** Whether the page's token has expired or been revoked. */
export const isTokenRefused = new Signal(false);
export const areas = new Signal<Area[]>([]);
/** The scenes that are shown by themselves, once their records have come. */
export const scenesAlone = new Signal<SceneRecord[]>([]);
/** The vintages of each theme that has imagery on screen; null until that is known. */
export const inView = new Signal<Timeline[] | null>(null);

/** Changes when the map comes to rest, not while it moves. With its size, so that a resized window counts as a move. */
export const camera = new Signal<Camera & { size?: number[] }>({ center: [0, 25], scale: 25.5 });
/** Counts the moves to another place, as opposed to panning and zooming. */
export const jumps = new Signal(0);
/** Bottom first. The timeline and the theme switch act on the first. */
export const layers = new Signal<Layer[]>([]);
export const swipe = new Signal<Swipe | null>(null);
export const pin = new Signal<{ point: LonLat; name?: string } | null>(null);
export const showsGrid = new Signal(false);
/** The outlines of where each theme has imagery. */
export const showsOutlines = new Signal(true);
export const showsNames = new Signal(true);
export const units = new Signal<Units>("metric");

export type PanelName = "places" | "layers" | "measure" | "download" | "share" | "here";
export const panel = new Signal<PanelName | null>(null);

/** Whether the print view is open. */
export const isPrinting = new Signal(false);
/** While the timeline moves, the dates that it passes are not steps for Back. */
export const timelineMotion = new Signal<"still" | "playing" | "dragged">("still");

/** Such as "7 km SW of Rockford, Iowa, United States". */
export const caption = new Signal("");
/** The sources of the place names on screen. */
export const nameCredits = new Signal<string[]>([]);
/** And those of the overlays. */
export const overlayCredits = new Signal<string[]>([]);
/** Whether this browser is signed in to the console, and so may see more than its links would show. */
export const isSignedIn = new Signal(false);
