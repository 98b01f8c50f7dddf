// The warehouse that the tests share. Its scenes are flat colours, so that a pixel on screen says what was drawn.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gdal, terra } from "./terra";

export const COLOURS = {
  red: [200, 50, 50],
  green: [50, 170, 70],
  blue: [50, 80, 200],
  yellow: [220, 200, 60],
  purple: [130, 60, 170],
  cream: [230, 215, 170],
  teal: [30, 140, 140],
  pink: [230, 120, 170],
};
export type Colour = keyof typeof COLOURS;

/** Longitude -93, latitude 43: 500000 E, 4760814.796 N in zone 15N. The scenes below are centred there. */
export const HOME = "43,-93";
const HOME_CORNERS = [499_400, 4_761_414.796, 500_600, 4_760_214.796];
export const HEIGHT_M = 321.5;
export const MARKUP = "<img src=x onerror=alert(1)>";

/** A GeoTIFF whose quarters are these colours: north-west, north-east, south-west, south-east. */
export function writeScene(path: string, quarters: Colour[], crs = "EPSG:32615", corners = HOME_CORNERS) {
  const side = 1200;
  const quarterRow = (quarter: number) => {
    const colour = COLOURS[quarters[quarter % quarters.length]];
    return Buffer.alloc(3 * (side / 2), Buffer.from(colour));
  };
  const half = (west: number, east: number) => {
    const row = Buffer.concat([quarterRow(west), quarterRow(east)]);
    return Buffer.alloc(row.length * (side / 2), row);
  };
  writeFileSync(`${path}.ppm`, Buffer.concat([Buffer.from(`P6 ${side} ${side} 255\n`), half(0, 1), half(2, 3)]));
  gdal("gdal_translate", ["-a_srs", crs, "-a_ullr", ...corners, `${path}.ppm`, path]);
  return path;
}

const TOWNS = [
  ["Rockford", 43.05219, -92.94853, "IA", 844],
  ["Rockford", 42.27113, -89.094, "IL", 148_278],
  ["Homestead", 43.003, -92.996, "IA", 120],
  [`Zed ${MARKUP}`, 10, 10, "IA", 50],
];

/** A GeoNames file, from each US town's name, latitude, longitude, state and population. */
export function writeNames(path: string, towns = TOWNS) {
  const rows = towns.map(([name, lat, lon, state, people], index) =>
    [
      index + 1,
      name,
      name,
      "",
      lat,
      lon,
      "P",
      "PPL",
      "US",
      "",
      state,
      "",
      "",
      "",
      people,
      "",
      0,
      "",
      "2020-01-01",
    ].join("\t"),
  );
  writeFileSync(path, rows.join("\n") + "\n");
  return path;
}

/** Returns the arguments to serve it with, and its tokens. */
export function buildWorld(folder: string, warehouse: string) {
  const file = (name: string) => join(folder, name);
  const load = (path: string, ...args: string[]) => terra(warehouse, ["load", path, ...args]);

  load(
    writeScene(file("new.tif"), ["red", "green", "blue", "yellow"]),
    "--vintage",
    "2020",
    "--attribution",
    `County ${MARKUP}`,
  );
  load(writeScene(file("old.tif"), ["purple"]), "--vintage", "2010");
  // Across 90° W, where zone 15 meets zone 16.
  load(writeScene(file("seam.tif"), ["teal"], "EPSG:4326", [-90.03, 41.02, -89.97, 40.98]), "--vintage", "1995");
  load(writeScene(file("sheet.tif"), ["cream"]), "--kind", "topo", "--vintage", "1980");
  load(writeScene(file("client.tif"), ["pink"]), "--theme", "client", "--private");

  const heights = ["-outsize", 150, 150, "-ot", "Float32", "-burn", HEIGHT_M, "-a_srs", "EPSG:32615"];
  gdal("gdal_create", [...heights, "-a_ullr", ...HOME_CORNERS, file("heights.tif")]);
  writeFileSync(file("broken.tif"), "II*\0 and then nothing that a TIFF holds");
  terra(warehouse, ["load", file("heights.tif"), file("broken.tif")], 3);

  terra(warehouse, ["places", "import", writeNames(file("cities.txt"))]);
  const create = (...args: string[]) => terra(warehouse, ["token", "create", ...args]).trim();
  const tokens = {
    CLIENT_TOKEN: create("client", "--theme", "client"),
    OPERATOR_TOKEN: create("office", "--operator"),
  };

  const properties = { name: "The old farm", description: "Before the flood", theme: "photo@2010" };
  const farm = { type: "Feature", properties, geometry: { type: "Point", coordinates: [-93.002, 43.001] } };
  writeFileSync(file("featured.geojson"), JSON.stringify({ type: "FeatureCollection", features: [farm] }));
  return { args: ["--featured", file("featured.geojson")], tokens };
}
