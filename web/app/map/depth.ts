/** The order of the map's layers, bottom first. Stacked imagery takes the numbers after its own. */
export const Depth = {
  basemap: 0,
  coverage: 1,
  imagery: 2,
  contours: 999,
  grid: 1000,
  names: 1001,
  areas: 1002,
  tools: 1003,
} as const;
