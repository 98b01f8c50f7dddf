// The height, change or value at the pin.

import { legends } from "../colours/legends";
import { askReadout, type Readout, readoutElement } from "../colours/readout";
import { copyable } from "../core/copyable";
import { div, fill } from "../core/dom";
import * as format from "../core/format";
import { datesCompared, holdsHeights, shown } from "../core/selection";
import { ask, NO_CONTENT } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { layers, pin, revision, swipe, units } from "../core/state";
import { complain } from "../core/toast";

/** What the layers on show have at the point. */
interface PointNumbers {
  readouts: Readout[];
  /** Left out where a readout gives the height. */
  metres?: number;
}

/** Keeps up with the pin and with the layers, so that the numbers are those of the dates on show. */
export function numbersAtPin(): HTMLElement {
  const holder = div("numbers");
  const numbers = new Signal<PointNumbers>({ readouts: [] });
  const run = latestOnly(complain);
  const asked = new Signal<{ coloured: string[]; relief?: string }>({ coloured: [] });
  watch([layers, swipe, legends], () => {
    const coloured = legends.value.flatMap(({ selections }) => selections);
    asked.set({ coloured, relief: shown().find((selection) => holdsHeights(selection) && !datesCompared(selection)) });
  });
  watch([pin, revision, asked], () =>
    run(async (signal) => {
      numbers.set({ readouts: [] });
      if (!pin.value) return;
      const { point } = pin.value;
      const { coloured, relief } = asked.value;
      const query = { lon: point[0], lat: point[1], theme: relief, empty: NO_CONTENT };
      const [height, ...readouts] = await Promise.all([
        coloured.some(holdsHeights) ? undefined : ask("elevation", query, signal),
        ...coloured.map((selection) => askReadout(selection, point, signal)),
      ]);
      numbers.set({ readouts, metres: height?.meters });
    }),
  );
  watch([numbers, units], () => {
    const { readouts, metres } = numbers.value;
    fill(
      holder,
      ...readouts.map((readout) => readoutElement(readout, units.value)),
      metres !== undefined && copyable("Height", format.height(metres, units.value)),
    );
  });
  return holder;
}
