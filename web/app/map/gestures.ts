// How the wheel, the mouse and fingers move the map.

import type Collection from "ol/Collection";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import Kinetic from "ol/Kinetic";
import { noModifierKeys, primaryAction } from "ol/events/condition";
import DragPan from "ol/interaction/DragPan";
import type Interaction from "ol/interaction/Interaction";
import MouseWheelZoom from "ol/interaction/MouseWheelZoom";
import { defaults } from "ol/interaction/defaults";
import { isEmbedded } from "../core/embed";

const UPRIGHT = { altShiftDragRotate: false, pinchRotate: false, onFocusOnly: false };

/** A trackpad's pinch arrives as the wheel with Ctrl. */
const hasZoomKey = ({ originalEvent }: MapBrowserEvent): boolean => originalEvent.ctrlKey || originalEvent.metaKey;

/** In another page, the plain wheel and one finger are left to scroll that. */
export function gestures(): Collection<Interaction> {
  if (!isEmbedded) return defaults(UPRIGHT);
  const isPan = (event: MapBrowserEvent): boolean => {
    const isTouch = event.originalEvent instanceof PointerEvent && event.originalEvent.pointerType === "touch";
    return isTouch ? pan.getPointerCount() > 1 : noModifierKeys(event) && primaryAction(event);
  };
  // OpenLayers' usual glide after a drag.
  const pan: DragPan = new DragPan({ condition: isPan, kinetic: new Kinetic(-0.005, 0.05, 100) });
  const others = defaults({ ...UPRIGHT, dragPan: false, mouseWheelZoom: false });
  others.insertAt(0, pan);
  return others.extend([new MouseWheelZoom({ condition: hasZoomKey })]);
}
