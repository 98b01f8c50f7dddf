import Feature from "ol/Feature";
import type Geometry from "ol/geom/Geometry";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import type Style from "ol/style/Style";
import { type Bounds, intersects } from "../core/bounds";
import { watch } from "../core/signal";
import { crs, map, UTM_REACH_DEGREES, zone } from "./map";

/** A geometry in degrees. */
export interface Shape {
  geometry: Geometry;
  style: Style | Style[];
}

/** A layer of shapes that stay where they are on the ground when the map changes its projection. */
export class Drawing {
  readonly layer: VectorLayer;
  readonly #source = new VectorSource();
  #shapes: Shape[] = [];

  /** With `declutter`, a label that would overlap an earlier one is left out. */
  constructor(zIndex: number, declutter = false, className?: string) {
    this.layer = new VectorLayer({
      source: this.#source,
      zIndex,
      className,
      declutter,
      updateWhileInteracting: !declutter,
    });
    map.addLayer(this.layer);
    watch([zone], () => this.draw(this.#shapes));
  }

  draw(shapes: Shape[]): void {
    this.#shapes = shapes;
    const lon = zone.value?.centralLon;
    const projectable: Bounds =
      lon === undefined ? [-180, -90, 180, 90] : [lon - UTM_REACH_DEGREES, -90, lon + UTM_REACH_DEGREES, 90];
    const features = shapes
      .filter(({ geometry }) => intersects(geometry.getExtent() as Bounds, projectable))
      .map(({ geometry, style }) => {
        const feature = new Feature(geometry.clone().transform("EPSG:4326", crs()));
        feature.setStyle(style);
        return feature;
      });
    this.#source.clear(true);
    this.#source.addFeatures(features);
  }
}
