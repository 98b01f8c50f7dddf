/** The order of the map's layers, bottom first. Stacked imagery takes the numbers after its own. */
export const Depth = {
  basemap: 0,
  coverage: 1,
  imagery: 2,
  contours: 993,
  /** Polygons; lines and points take the next two. */
  overlays: 994,
  outline: 997,
  overlayLabels: 998,
  grid: 1000,
  names: 1001,
  areas: 1002,
  tools: 1003,
} as const;
