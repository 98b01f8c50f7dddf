// Numbered points on a pane. They are made by a click or by Enter, and can be dragged.

import Feature, { type FeatureLike } from "ol/Feature";
import type { Coordinate } from "ol/coordinate";
import Point from "ol/geom/Point";
import Translate from "ol/interaction/Translate";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Circle, Fill, Stroke, Style, Text } from "ol/style";
import { div } from "../../core/dom";
import { FONT, MARK } from "../../map/palette";
import type { Pane } from "../map/pane";

const RING_PIXELS = 9;
const HIT_TOLERANCE_PIXELS = 4;

/** With more in view, as after matching, rings and numbers would hide the picture. */
const MAX_NUMBERED_IN_VIEW = 30;

export type Look = "plain" | "outlier" | "waiting";

const COLOURS: Record<Look, string> = { plain: "#ffe14d", outlier: MARK, waiting: "#5ad1ff" };

export interface Mark {
  at: Coordinate;
  look: Look;
}

export interface MarkListeners {
  onAdd: (at: Coordinate) => void;
  /** All through a drag. */
  onMove: (index: number, at: Coordinate) => void;
}

function styleOf(number: number, look: Look): Style[] {
  const fill = new Fill({ color: COLOURS[look] });
  const dark = new Stroke({ color: "#111", width: 4 });
  // A ring is picked by its inside too, so it needs a fill.
  const clear = new Fill({ color: "#00000001" });
  const text = new Text({
    text: String(number),
    font: `650 13px ${FONT}`,
    fill,
    stroke: dark,
    offsetX: 15,
    offsetY: -13,
  });
  return [
    new Style({ image: new Circle({ radius: RING_PIXELS, stroke: dark, fill: clear }), text }),
    new Style({ image: new Circle({ radius: RING_PIXELS, stroke: new Stroke({ color: COLOURS[look], width: 2 }) }) }),
    new Style({ image: new Circle({ radius: 1.5, fill, stroke: new Stroke({ color: "#111", width: 0.5 }) }) }),
  ];
}

const DOT = new Style({
  image: new Circle({ radius: 3, fill: new Fill({ color: COLOURS.plain }), stroke: new Stroke({ color: "#111" }) }),
});

export class Marks {
  readonly #source = new VectorSource<Feature<Point>>();

  constructor(pane: Pane, { onAdd, onMove }: MarkListeners) {
    const { map, surface } = pane;
    let isCrowded = false;
    const style = (feature: FeatureLike): Style | Style[] => {
      const look = feature.get("look") as Look;
      return isCrowded && look === "plain" ? DOT : styleOf(Number(feature.getId()) + 1, look);
    };
    const layer = new VectorLayer({ source: this.#source, style, zIndex: 1 });
    map.on("precompose", ({ frameState }) => {
      const inView = this.#source.getFeaturesInExtent(frameState?.extent ?? []).length;
      const wasCrowded = isCrowded;
      isCrowded = inView > MAX_NUMBERED_IN_VIEW;
      if (isCrowded !== wasCrowded) layer.changed();
    });
    const picking = { layerFilter: (other: unknown) => other === layer, hitTolerance: HIT_TOLERANCE_PIXELS };
    map.addLayer(layer);
    map.on("click", ({ pixel, coordinate }) => {
      if (!map.hasFeatureAtPixel(pixel, picking)) onAdd(coordinate);
    });
    surface.addEventListener("keydown", ({ key }) => {
      const middle = map.getView().getCenter();
      if (key === "Enter" && middle) onAdd(middle);
    });
    surface.after(div("crosshair"));

    const dragging = new Translate({ layers: [layer], hitTolerance: HIT_TOLERANCE_PIXELS });
    dragging.on("translating", ({ features }) => {
      for (const feature of features.getArray()) {
        const point = feature.getGeometry();
        if (point instanceof Point) onMove(Number(feature.getId()), point.getCoordinates());
      }
    });
    map.addInteraction(dragging);
  }

  /** By index, with undefined for a point that has no place on this pane yet. One that is being dragged stays in hand. */
  show(marks: (Mark | undefined)[]): void {
    for (const feature of this.#source.getFeatures()) {
      if (!marks[Number(feature.getId())]) this.#source.removeFeature(feature);
    }
    for (const [index, mark] of marks.entries()) {
      if (!mark) continue;
      const feature = this.#source.getFeatureById(index) ?? this.#add(index);
      feature.getGeometry()?.setCoordinates(mark.at);
      feature.set("look", mark.look);
    }
  }

  #add(index: number): Feature<Point> {
    const feature = new Feature(new Point([0, 0]));
    feature.setId(index);
    this.#source.addFeature(feature);
    return feature;
  }
}
