// The fields of the features at the pin, for the panel that tells what is there.

import { div, el, fill, note, select, span } from "../core/dom";
import type { Choice } from "../core/dom";
import { watch } from "../core/signal";
import { type Hit, hits, outlinedHit } from "./at-pin";
import { swatch } from "./colours";
import { chosenFeature } from "./state";

/** A number is shown as it is stored, since it may be a year or a parcel's. Only a float's noise is dropped. */
const SIGNIFICANT_DIGITS = 12;

/** Undefined for an empty field. */
function shown(value: unknown): string | undefined {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number")
    return String(Number.isInteger(value) ? value : +value.toPrecision(SIGNIFICANT_DIGITS));
  return typeof value === "string" ? value : undefined;
}

/** The filled ones, in the operator's order. */
function filledFields({ overlay, fields }: Hit): [name: string, text: string][] {
  return overlay.fields.flatMap(({ name }): [string, string][] => {
    const text = shown(fields[name]);
    return text === undefined ? [] : [[name, text]];
  });
}

function choiceOf(hit: Hit): Choice {
  const name = shown(hit.fields[hit.overlay.label ?? ""]) ?? filledFields(hit)[0]?.[1];
  return [hit.key.id, name ?? `Feature ${hit.key.id}`];
}

/** `ofOverlay` are all of one overlay. It shows one of them, with a menu of the others. */
function section(ofOverlay: Hit[]): HTMLElement | undefined {
  const hit = ofOverlay.find((candidate) => candidate === outlinedHit()) ?? ofOverlay[0];
  if (!hit) return undefined;
  const { title } = hit.overlay;
  const choose = (id: string): void => chosenFeature.set({ ...hit.key, id });
  const rows = filledFields(hit).flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]);
  return el(
    "section",
    { ariaLabel: title },
    el("h3", {}, swatch(hit.overlay), span("", title)),
    ofOverlay.length > 1 &&
      div(
        "actions spread",
        span("detail", `${ofOverlay.length} here`),
        select(`Feature of ${title}`, ofOverlay.map(choiceOf), hit.key.id, choose),
      ),
    rows.length > 0 ? el("dl", {}, ...rows) : note("Nothing is published about this feature."),
  );
}

export function fieldsAtPin(): HTMLElement {
  const holder = div("overlay-fields");
  watch([hits, chosenFeature], () => {
    const names = new Set(hits.value.map(({ key }) => key.overlay));
    holder.hidden = names.size === 0;
    fill(holder, ...[...names].map((name) => section(hits.value.filter(({ key }) => key.overlay === name))));
  });
  return holder;
}
