import Overlay from "ol/Overlay";
import { type LonLat, wrap } from "../core/bounds";
import { type Signal, watch } from "../core/signal";
import { camera } from "../core/state";
import { map, project, unproject, zone } from "./map";

/** Keeps an element on the map at `where`, or hidden while that is null. */
export function mark<T>(element: HTMLElement, where: Signal<T | null>, pointOf: (value: T) => LonLat): void {
  const overlay = new Overlay({ element, positioning: "center-center", stopEvent: false, className: "marker" });
  map.addOverlay(overlay);
  watch([where, zone, camera], () => {
    if (where.value === null) return overlay.setPosition(undefined);
    const [lon, lat] = pointOf(where.value);
    const [middle] = unproject(map.getView().getCenter() ?? [0, 0]);
    const nearest = wrap(lon, middle);
    overlay.setPosition(zone.value && Math.abs(nearest - middle) > 30 ? undefined : project([nearest, lat]));
  });
}
