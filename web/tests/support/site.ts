// A survey site of known shape: level ground in 2019, and in 2020 a cone on it, with an orthophoto of that day.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gdal, terra } from "./terra";
import { writeScene } from "./world";

export const GROUND_M = 100;
export const CONE = { radius: 30, height: 10 };
/** The cone stands this far north of `HOME`, clear of a phone's panel. */
export const CONE_NORTH_M = 110;

const SIDE = 200;
const WEST = 499_900;
const SOUTH = 4_760_825;
const CONE_NORTHING = 4_760_814.796 + CONE_NORTH_M;
const NO_DATA = -9999;

/** A metre grid of `valueAt`, which takes metres east and north of the cone. */
function writeGrid(path: string, valueAt: (east: number, north: number) => number) {
  const cells = Array.from({ length: SIDE }, (_, index) => index + 0.5);
  const rows = cells.map((down) => cells.map((x) => valueAt(WEST + x - 500_000, SOUTH + SIDE - down - CONE_NORTHING)));
  const header = `ncols ${SIDE}\nnrows ${SIDE}\nxllcorner ${WEST}\nyllcorner ${SOUTH}\ncellsize 1\nnodata_value ${NO_DATA}\n`;
  writeFileSync(`${path}.asc`, header + rows.map((row) => row.join(" ")).join("\n"));
  gdal("gdal_translate", ["-a_srs", "EPSG:32615", "-ot", "Float32", `${path}.asc`, path]);
  return path;
}

export function buildSite(folder: string, warehouse: string) {
  const file = (name: string) => join(folder, name);
  const cone = (east: number, north: number) => CONE.height * Math.max(1 - Math.hypot(east, north) / CONE.radius, 0);
  // The earlier flight stopped 70 m east of the cone.
  const before = writeGrid(file("dsm_2019-06-01.tif"), (east) => (east < 70 ? GROUND_M : NO_DATA));
  const after = writeGrid(file("dsm_2020-06-01.tif"), (east, north) => GROUND_M + cone(east, north));
  const ndvi = writeGrid(file("ndvi_2020-06-01.tif"), (east) => 0.5 + east / 400);
  const corners = [WEST, SOUTH + SIDE + 1000, WEST + 1200, SOUTH];
  const photo = writeScene(file("ortho_2020-06-01.tif"), ["green"], "EPSG:32615", corners);
  terra(warehouse, ["load", before, after, ndvi, photo]);
}
