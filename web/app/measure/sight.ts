// Keeps the shape where it can be seen, beside or above the panel that tells of it.

import { boundingExtent, buffer, containsCoordinate, type Extent } from "ol/extent";
import { intersects } from "../core/bounds";
import { part } from "../core/dom";
import { watch } from "../core/signal";
import { prefersReducedMotion } from "../map/cross-fade";
import { map, project, size, viewBounds } from "../map/map";
import { pixelOf } from "../map/pixel";
import { framing, goTo, isPhone } from "../map/travel";
import { answer } from "./answer";
import { isEditing } from "./editing";
import { boundsAround } from "./geodesy";
import { shape } from "./shape";

const MARGIN_PIXELS = 24;
/** The search box, the theme switch and the shape's name take this much of the top. */
const TOP_PIXELS = 96;
const TIMELINE_PIXELS = 110;
const SLIDE_MS = 250;
/** About 2 mm to a pixel. The map comes as near as it can. */
const CLOSEST_SCALE = 1;

export const isShapeInView = (): boolean => intersects(viewBounds(), boundsAround(shape.value.corners));

export function showShape(when: "always" | "if-out-of-view"): void {
  if (when === "always" || !isShapeInView()) goTo(framing(boundsAround(shape.value.corners), CLOSEST_SCALE));
}

/** What covers the map's top, right, bottom and left. */
function padding(): [number, number, number, number] {
  const { offsetLeft, offsetWidth, offsetHeight } = part("panel");
  if (isPhone()) return [TOP_PIXELS, MARGIN_PIXELS, offsetHeight + MARGIN_PIXELS, MARGIN_PIXELS];
  return [TOP_PIXELS, MARGIN_PIXELS, TIMELINE_PIXELS, offsetLeft + offsetWidth + MARGIN_PIXELS];
}

function isCovered(): boolean {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = part("panel");
  const [width] = size();
  const underPanel: Extent = [offsetLeft, offsetTop, offsetLeft + offsetWidth, offsetTop + offsetHeight];
  const pixels = shape.value.corners.map(pixelOf);
  // A link from a wider screen may leave the shape off a phone's side.
  const isOffPhone = isPhone() && pixels.some(([x = 0]) => x < 0 || x > width);
  return isOffPhone || pixels.some((pixel) => containsCoordinate(buffer(underPanel, MARGIN_PIXELS / 2), pixel));
}

function uncover(): void {
  if (!isEditing() || shape.value.stage !== "finished" || !isShapeInView() || !isCovered()) return;
  const view = map.getView();
  const extent = boundingExtent(shape.value.corners.map(project));
  const duration = prefersReducedMotion() ? 0 : SLIDE_MS;
  view.fit(extent, { padding: padding(), minResolution: view.getResolution(), duration });
}

/** The panel grows when a shape's first figures come. Later the map holds still, so that corners can be dragged. */
export function keepShapeInSight(): void {
  let hadAnswer = false;
  watch([answer], () => {
    if (answer.value && !hadAnswer) requestAnimationFrame(uncover);
    hadAnswer = shape.value.stage === "finished" && (hadAnswer || answer.value !== null);
  });
}
