// A framed view that can be panned and zoomed, by pointer or by keyboard. A page may have several.

import { Minus, Plus } from "lucide";
import OlMap from "ol/Map";
import type View from "ol/View";
import type { Extent } from "ol/extent";
import KeyboardPan from "ol/interaction/KeyboardPan";
import KeyboardZoom from "ol/interaction/KeyboardZoom";
import { defaults as defaultInteractions } from "ol/interaction/defaults";
import { div, el, iconButton } from "../../core/dom";
import "./small-map.css";

const PADDING_PIXELS = 24;
/** A nudge by an arrow key is fine enough to put the middle on a street corner. */
const KEY_STEP_PIXELS = 32;

export class Pane {
  readonly element: HTMLElement;
  readonly map: OlMap;
  /** What takes the keyboard's focus. */
  readonly surface: HTMLElement;
  /** For controls that float along its top. */
  readonly tools = div("pane-tools");
  readonly buttons: HTMLElement;

  constructor(label: string, view: View) {
    this.surface = el("div", { className: "pane-surface", role: "application", ariaLabel: label, tabIndex: 0 });
    this.map = new OlMap({
      target: this.surface,
      view,
      controls: [],
      moveTolerance: 4,
      interactions: defaultInteractions({
        altShiftDragRotate: false,
        pinchRotate: false,
        doubleClickZoom: false,
        onFocusOnly: false,
        keyboard: false,
      }).extend([new KeyboardPan({ pixelDelta: KEY_STEP_PIXELS }), new KeyboardZoom()]),
    });
    this.map.on(["movestart", "loadstart"], () => (this.surface.ariaBusy = "true"));
    this.map.on("rendercomplete", () => (this.surface.ariaBusy = "false"));
    const zoomIn = iconButton("Zoom in", Plus, () => view.adjustZoom(1));
    const zoomOut = iconButton("Zoom out", Minus, () => view.adjustZoom(-1));
    this.buttons = div("pane-buttons surface", zoomIn, zoomOut);
    this.element = div("small-map", this.surface, this.tools, this.buttons);
  }

  /** If the pane is not on the page yet, it moves as soon as it is. */
  frame(extent: Extent, minResolution = 0): void {
    this.map.updateSize();
    const [width = 0, height = 0] = this.map.getSize() ?? [];
    if (width === 0 || height === 0) {
      this.map.once("change:size", () => this.frame(extent, minResolution));
      return;
    }
    this.map.getView().fit(extent, { padding: Array<number>(4).fill(PADDING_PIXELS), minResolution });
  }

  onMove(listener: () => void): void {
    this.map.on("moveend", listener);
  }

  dispose(): void {
    this.map.dispose();
  }
}
