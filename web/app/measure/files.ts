// Saving the shape and its figures.

import * as format from "../core/format";
import { saveFile } from "../core/save";
import { readFile, url } from "../core/server";
import { units } from "../core/state";
import { type Figures, queryOf } from "./answer";
import { geoJson } from "./geojson";
import { shape, shapeName } from "./shape";

export const shapeTitle = (): string => shapeName.value.trim() || format.capitalised(shape.value.kind);

const namedShape = (): Blob => geoJson(shape.value.kind, shape.value.corners, shapeTitle());

/** For a GIS, or for `terra volume --area` and `terra profile --line`. */
export const saveShape = (): void => saveFile(`${shapeTitle()}.geojson`, namedShape());

/** The server writes the table, so that it is the same as the command's. */
export async function saveTable(figures: Figures): Promise<void> {
  const query = { ...queryOf(figures), format: "csv", unit: format.lengthUnit(units.value).symbol };
  const name = `${shapeTitle()} ${figures.kind}.csv`;
  saveFile(name, await readFile(url(`api/${figures.kind}`, query), undefined, namedShape()));
}
