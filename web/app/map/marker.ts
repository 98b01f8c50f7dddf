import Overlay from "ol/Overlay";
import { type LonLat, wrap } from "../core/bounds";
import { type Signal, watch } from "../core/signal";
import { camera } from "../core/state";
import { map, project, unproject, UTM_REACH_DEGREES, zone } from "./map";

/** Keeps an element on the map at `where`, or hidden while that is null. */
export function mark<T>(element: HTMLElement, where: Signal<T | null>, pointOf: (value: T) => LonLat): void {
  const overlay = new Overlay({ element, positioning: "center-center", stopEvent: false, className: "marker" });
  map.addOverlay(overlay);
  watch([where, zone, camera], () => {
    if (where.value === null) return overlay.setPosition(undefined);
    const [lon, lat] = pointOf(where.value);
    const [middle] = unproject(map.getView().getCenter() ?? [0, 0]);
    const nearest = wrap(lon, middle);
    const isOutOfReach = zone.value !== null && Math.abs(nearest - middle) > UTM_REACH_DEGREES;
    overlay.setPosition(isOutOfReach ? undefined : project([nearest, lat]));
  });
}
