// The scale bar, and the choice of units that it shares with the other tools.

import ScaleLine from "ol/control/ScaleLine";
import { div, fill, part, radios } from "../core/dom";
import type { Units } from "../core/format";
import { Signal, watch } from "../core/signal";
import { site } from "../core/site";
import { units } from "../core/state";
import { withStorage } from "../core/storage";
import { map } from "../map/map";

const STORAGE_KEY = "terra.units";
/** How each choice is stored. A plain "metric" is none: version 0.1.0 stored that for every visitor. */
const STORED: Record<Units, string> = { metric: "metric by choice", us: "us" };

/** The visitor's own, which rank above the site's. */
const chosen = new Signal<Units | null>(null);

function choose(value: string): void {
  const choice = value === "us" ? "us" : "metric";
  chosen.set(choice);
  withStorage((storage) => storage.setItem(STORAGE_KEY, STORED[choice]));
}

export function unitsSwitch(): HTMLElement {
  const holder = div("units");
  const choices = [
    ["metric", "Metric"],
    ["us", "US"],
  ] as const;
  watch([units], () => fill(holder, radios("Units", [...choices], units.value, choose)));
  return holder;
}

export function startScaleBar(): void {
  const holder = part("scale");
  const line = new ScaleLine({ target: holder, className: "scale-line", minWidth: 56 });
  map.addControl(line);
  holder.onclick = () => choose(units.value === "us" ? "metric" : "us");

  withStorage((storage) => {
    const stored = storage.getItem(STORAGE_KEY);
    chosen.set((["metric", "us"] as const).find((choice) => STORED[choice] === stored) ?? null);
  });
  watch([chosen, site], () => units.set(chosen.value ?? site.value.units ?? "metric"));
  watch([units], () => {
    line.setUnits(units.value);
    holder.title = `Switch to ${units.value === "us" ? "metric" : "US"} units`;
  });
}
