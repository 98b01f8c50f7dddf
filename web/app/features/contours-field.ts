// Whether contours are on, and at what interval.

import type { LinkField } from "../core/link-field";
import { Signal } from "../core/signal";

export const AUTOMATIC = "auto";
export const FIXED_INTERVAL = /^(\d*\.?\d+)(m|ft)$/;

/** As in the link: `auto` for an interval that suits the scale, or one such as `0.5m` or `2ft`. Null while they are off. */
export const interval = new Signal<string | null>(null);

export const contoursField: LinkField = {
  name: "contours",
  signals: [interval],
  write: () => interval.value ?? undefined,
  read(text) {
    if (text === undefined) interval.set(null);
    else interval.set(FIXED_INTERVAL.test(text) ? text : AUTOMATIC);
  },
};
