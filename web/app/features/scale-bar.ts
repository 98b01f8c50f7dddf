// The scale bar, and the choice of units that it shares with the other tools.

import ScaleLine from "ol/control/ScaleLine";
import { div, fill, part, radios } from "../core/dom";
import { watch } from "../core/signal";
import { units } from "../core/state";
import { withStorage } from "../core/storage";
import { map } from "../map/map";

const STORAGE_KEY = "terra.units";

function choose(value: string | null): void {
  units.set(value === "us" ? "us" : "metric");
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

  withStorage((storage) => choose(storage.getItem(STORAGE_KEY)));
  watch([units], () => {
    line.setUnits(units.value);
    holder.title = `Switch to ${units.value === "us" ? "metric" : "US"} units`;
    withStorage((storage) => storage.setItem(STORAGE_KEY, units.value));
  });
}
