// A warehouse in which things are hard to find: namesakes, a small site within a larger area, and hundreds of sites.

import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as withAtlas } from "./atlas";
import { gdal, serve, terra } from "./terra";
import { COLOURS, writeNames, writeScene } from "./world";

/** The middle of the 250 m site, in zone 15N. It lies in the empty corner of two scenes' box. */
export const SMALL_SITE = [500_600, 4_760_100] as const;
export const PLOTS = 510;
/** The north-west corner of the plot that is listed last, far from the others. */
export const LONE_PLOT = [560_000, 4_700_000] as const;
/** Those of two plots that are far from the rest, and 600 m apart. */
export const PAIRED_PLOTS = [
  [300_000, 4_400_000],
  [300_600, 4_400_000],
];

const TOWNS = [
  ["Paris", 33.661, -95.556, "TX", 2_100_000],
  ["Westside", 33.661, -95.8, "TX", 5000],
  ["Brandon", 27.938, -82.286, "FL", 103_483],
  ["Brandon", 43.595, -96.572, "SD", 9856],
  ["Utahna", 40.739, -111.924, "UT", 600],
  ...Array.from({ length: 7 }, (_, index) => ["Springfield", 35 + index, -100, "KS", 1000 + index]),
];
const FEATURES = `feature_id|feature_name|feature_class|state_name|county_name|county_numeric|prim_lat_dec|prim_long_dec
1|State of Utah|Civil|Utah|Sanpete|039|39.324|-111.678
`;

/** Copies of one small picture, each with its own world file, 300 m apart. */
function writePlots(folder: string) {
  mkdirSync(folder);
  const picture = `${folder}.png`;
  const bands = COLOURS.teal.flatMap((value) => ["-burn", value]);
  gdal("gdal_create", ["-outsize", 16, 16, "-bands", 3, ...bands, picture]);
  for (let index = 0; index < PLOTS; index += 1) {
    const inGrid = [530_000 + 300 * (index % 24), 4_700_000 + 300 * Math.floor(index / 24)];
    const [west, north] = [LONE_PLOT, ...PAIRED_PLOTS][index] ?? inGrid;
    // Among areas of one scene, the narrowest is listed last.
    const pixel = index === 0 ? 3.7 : 4;
    copyFileSync(picture, join(folder, `plot${index}.png`));
    writeFileSync(join(folder, `plot${index}.pgw`), [pixel, 0, 0, -pixel, west, north].join("\n"));
  }
  return folder;
}

function buildCounty(folder: string, warehouse: string) {
  const file = (name: string) => join(folder, name);
  const [x, y] = SMALL_SITE;
  const scenes = [
    writeScene(file("southwest.tif"), ["red"], "EPSG:32615", [498_800, 4_760_800, 500_000, 4_759_600]),
    writeScene(file("northeast.tif"), ["green"], "EPSG:32615", [500_000, 4_762_000, 501_200, 4_760_800]),
    writeScene(file("site.tif"), ["yellow"], "EPSG:32615", [x - 125, y + 125, x + 125, y - 125]),
  ];
  terra(warehouse, ["load", ...scenes, "--vintage", "2020"]);
  terra(warehouse, ["load", writePlots(file("plots")), "--crs", "EPSG:32615", "--vintage", "2021"]);
  writeFileSync(file("features.txt"), FEATURES);
  terra(warehouse, ["places", "import", writeNames(file("cities.txt"), TOWNS), file("features.txt")]);
}

/** `county` is the server's URL. */
export const test = withAtlas.extend<object, { county: string }>({
  county: [
    // Playwright reads a fixture's needs from this pattern.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), "terra-county-"));
      buildCounty(folder, join(folder, "warehouse"));
      const server = await serve(join(folder, "warehouse"));
      await use(server.url);
      await server.stop();
      rmSync(folder, { recursive: true });
    },
    { scope: "worker", timeout: 120_000 },
  ],
});
