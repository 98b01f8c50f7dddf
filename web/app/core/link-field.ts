import type { Bounds } from "./bounds";
import type { Signal } from "./signal";

/** A feature's own field in the link, `name=TEXT`. `main.ts` hands each to `followLink`. */
export interface LinkField {
  name: string;
  /** The link is written again when one of these changes. */
  signals: Pick<Signal<unknown>, "listen">[];
  /** The feature's state as text, or undefined to leave the field out. The link escapes it. */
  write: () => string | undefined;
  /** Sets the state, as the page opens and on Back and Forward. Anyone may have typed the text, so this never throws. */
  read: (text: string | undefined) => void;
  /** Where on the ground its state lies, for a link that does not say where to look. */
  bounds?: () => Bounds | undefined;
}

/** NaN for anything but a number, and for nothing too. */
export const numberIn = (text: string): number => (text.trim() === "" ? NaN : Number(text));
