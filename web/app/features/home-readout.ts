// The pin's coordinates in the site's home system, which the server works out.

import { copyable } from "../core/copyable";
import { div, fill, note } from "../core/dom";
import { latestOnly, watch } from "../core/signal";
import { homeCoordinates, site, systemName } from "../core/site";
import { pin } from "../core/state";
import { complain } from "../core/toast";

export function homeReadout(): HTMLElement {
  const holder = div("home-readout");
  const run = latestOnly(complain);
  watch([pin, site], () =>
    run(async (signal) => {
      fill(holder);
      const { crs } = site.value;
      const [coordinates] = await homeCoordinates(pin.value ? [pin.value.point] : [], signal);
      if (!crs || !coordinates) return;
      // With no separators, as other programs read them.
      const text = coordinates.map((value, axis) => `${value.toFixed(2)} ${crs.axes[axis] ?? ""}`).join(", ");
      fill(holder, copyable("Grid", text), note(systemName(crs)));
    }),
  );
  return holder;
}
