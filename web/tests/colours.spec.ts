import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "./support/atlas";
import { gdal, serve, terra } from "./support/terra";
import { HOME, MARKUP } from "./support/world";

const [LOWEST, HIGHEST] = [
  [94, 79, 162],
  [158, 1, 66],
];
const [CUT, NO_CHANGE] = [
  [103, 0, 31],
  [242, 239, 238],
];

/** 1200 m of ground round the home point: level, but for a square of 60 m in the middle and a strip along the south. */
function writeGrid(path: string, level: number, middle: number, south: number) {
  const isMiddle = (index: number) => Math.abs(index - 149.5) < 7.5;
  const cell = (x: number, y: number) => (y > 280 ? south : isMiddle(x) && isMiddle(y) ? middle : level);
  const rows = Array.from({ length: 300 }, (_, y) => Array.from({ length: 300 }, (_, x) => cell(x, y)).join(" "));
  writeFileSync(
    `${path}.asc`,
    `ncols 300\nnrows 300\nxllcorner 499400\nyllcorner 4760216\ncellsize 4\n${rows.join("\n")}`,
  );
  gdal("gdal_translate", ["-ot", "Float32", "-a_srs", "EPSG:32615", `${path}.asc`, path]);
  return path;
}

test("colour relief, change and values have a legend and a readout, and stay in the link", async ({
  atlas,
  page,
}, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  const load = (name: string, grid: [number, number, number], ...args: string[]) =>
    terra(warehouse, ["load", writeGrid(info.outputPath(name), ...grid), ...args]);
  load("before.tif", [300, 300, 400], "--vintage", "2020");
  load("after.tif", [300, 296, 400], "--vintage", "2021");
  load("odd.tif", [10, 25.5, 30], "--kind", "values", "--theme", "odd", "--unit", MARKUP);
  const server = await serve(warehouse);
  const legend = page.getByRole("region", { name: "Legend", includeHidden: true });
  try {
    // The high ground in the south is off the screen, so the pit has the whole ramp.
    await atlas.open(`#at=${HOME},10&layers=relief`, server.url);
    await atlas.press("Layers");
    await atlas.press("Colour", "radio");
    await expect(page.getByRole("textbox", { name: "Low end of Relief" })).toHaveValue("296");
    await atlas.isAccessible();
    await atlas.press("Close");
    await expect(legend).toContainText("Height (m)296298300");
    await atlas.shows([0, 0, LOWEST], [60, 0, HIGHEST]);

    await atlas.press("Change");
    await expect(legend).toContainText("Change in height (m)−40+4Relief · 2020 to 2021");
    await atlas.shows([0, 0, CUT], [60, 0, NO_CHANGE]);
    await atlas.pick(0, 0);
    await expect(atlas.panel).toContainText("−4.00 mFrom 300.00 m to 296.00 m");

    await atlas.press("Layers");
    await page.getByRole("textbox", { name: "Low end of Relief" }).fill("-7,5");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/layers=relief@2020\.\.2021&pin=43,-93&colours=relief,relief\.change::-7\.5:4$/);
    await page.reload();
    await expect(legend).toContainText("−7.5−1.75+4");

    await atlas.open(`#at=${HOME},10&layers=odd&pin=${HOME}&colours=odd:nonsense:9:1`, server.url);
    await expect(atlas.panel).toContainText(`25.5 ${MARKUP}`);
    await atlas.press("Close");
    await expect(legend).toContainText(`Value (${MARKUP})102030`);
  } finally {
    await page.close();
    await server.stop();
  }
});
