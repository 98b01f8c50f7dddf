// The buttons on the map: zoom, and locate me.

import { LocateFixed, Minus, Plus } from "lucide";
import type { LonLat } from "../core/bounds";
import { div, fill, iconButton, part } from "../core/dom";
import { Signal } from "../core/signal";
import { camera } from "../core/state";
import { toast } from "../core/toast";
import { scaleOf } from "../core/zone";
import { zoomBy } from "../map/map";
import { mark } from "../map/marker";
import { goTo } from "../map/travel";

/** Near enough to tell streets apart. */
const LOCATED_SCALE = 12;
/** The map comes no closer than where the position's error is this many pixels. */
const ERROR_PIXELS = 100;
const LOCATE_TIMEOUT_MS = 15_000;

const located = new Signal<LonLat | null>(null);

function locate(): void {
  if (!isSecureContext) return toast("Browsers give your position only to pages served over HTTPS.");
  navigator.geolocation.getCurrentPosition(
    ({ coords: { longitude, latitude, accuracy } }) => {
      located.set([longitude, latitude]);
      const wanted = Math.min(camera.value.scale, LOCATED_SCALE);
      const closest = Math.ceil(scaleOf(accuracy / ERROR_PIXELS));
      const scale = Math.max(wanted, closest);
      goTo({ center: [longitude, latitude], scale });
    },
    ({ code, PERMISSION_DENIED }) =>
      toast(
        code === PERMISSION_DENIED ? "The browser is set not to share your position." : "Your position is not known.",
      ),
    { enableHighAccuracy: true, timeout: LOCATE_TIMEOUT_MS },
  );
}

export function startControls(): void {
  mark(div("located"), located, (point) => point);
  fill(
    part("controls"),
    div("group", iconButton("Locate me", LocateFixed, locate)),
    div(
      "group zoom",
      iconButton("Zoom in", Plus, () => zoomBy(1)),
      iconButton("Zoom out", Minus, () => zoomBy(-1)),
    ),
  );
}
