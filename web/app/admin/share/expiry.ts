// The fields that ask how long a link works.

import type { Choice } from "../../core/dom";
import { field, input, menu } from "../ui/form";

const NEVER = "never";
const PICKED = "picked";
/** Any other value is a number of days. */
const CHOICES: Choice[] = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "A year"],
  [PICKED, "Until a date"],
  [NEVER, "Until it is revoked"],
];

export interface Expiry {
  fields: HTMLElement[];
  /** The first moment at which the link no longer works. */
  read: () => string | undefined;
}

export function expiryFields(defaultDays: number): Expiry {
  const length = menu("expires", CHOICES, String(defaultDays));
  const lastDay = input("last-day", { type: "date", max: "9998-12-31" });
  const lastDayField = field("Last day", lastDay);
  const follow = (): void => {
    lastDay.required = length.value === PICKED;
    lastDayField.hidden = !lastDay.required;
  };
  length.onchange = follow;
  follow();

  function read(): string | undefined {
    if (length.value === NEVER) return undefined;
    // A last day lasts to its end, in the browser's time zone.
    const end = length.value === PICKED ? new Date(`${lastDay.value}T00:00`) : new Date();
    end.setDate(end.getDate() + (length.value === PICKED ? 1 : Number(length.value)));
    return end.toISOString();
  }
  return { fields: [field("Works for", length), lastDayField], read };
}
