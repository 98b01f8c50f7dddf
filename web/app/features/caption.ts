// Names the place that was found, or else the nearest one, in the page's title and under the map.
// Credits what is on screen.

import { el, fill, part } from "../core/dom";
import * as format from "../core/format";
import { creditsInView, shown } from "../core/selection";
import { ask } from "../core/server";
import { latestOnly, watch } from "../core/signal";
import { site } from "../core/site";
import {
  camera,
  caption,
  revision,
  inView,
  layers,
  nameCredits,
  overlayCredits,
  pin,
  scenesAlone,
  swipe,
} from "../core/state";
import { complain } from "../core/toast";
import { FINEST_BASEMAP_SCALE } from "../map/basemap-tile";
import { isOnMap } from "../map/pixel";
import { visibleCenter } from "../map/travel";

/** Farther out than this, no one town says where the map is. */
const COARSEST_CAPTION_SCALE = 20;

/** The imagery's credits, and those of whatever else is drawn. */
export function creditLine(imagery: string[]): string {
  const basemap = camera.value.scale >= FINEST_BASEMAP_SCALE && "Natural Earth";
  return format.facts(...new Set([...imagery, ...overlayCredits.value]), ...nameCredits.value, basemap);
}

export function startCaption(): void {
  // The last place's name would be wrong for this one.
  const run = latestOnly((error) => {
    caption.set("");
    complain(error);
  });
  watch([camera, revision, pin], () =>
    run(async (signal) => {
      if (pin.value?.name && isOnMap(pin.value.point)) return caption.set(pin.value.name);
      const [lon, lat] = visibleCenter();
      const isNearEnough = camera.value.scale <= COARSEST_CAPTION_SCALE;
      const reply = isNearEnough ? await ask("places/nearest", { lon, lat, limit: 1 }, signal) : undefined;
      caption.set(reply?.caption ?? "");
    }),
  );
  watch([caption, site], () => {
    part("caption").textContent = caption.value;
    document.title = format.facts(caption.value, site.value.title);
  });

  watch([layers, swipe, scenesAlone, inView, nameCredits, overlayCredits, camera], () => {
    const text = creditLine(shown().flatMap((selection) => creditsInView(selection)));
    fill(part("credits"), text && el("span", { title: text }, text));
  });
}
