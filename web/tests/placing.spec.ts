import { writeFileSync } from "node:fs";
import type { Locator } from "@playwright/test";
import { expect, type Office, test } from "./support/office";
import { gdal, toLonLat } from "./support/terra";

const UTM = "EPSG:32615";
const [WEST, NORTH] = [499_500, 4_761_300];
const GROUND_SIDE = 1000;
const SCAN_SIDE = 600;

/** Blotches of several sizes, from 30 to 230, at so many metres east and south of the corner. */
function brightness(east: number, south: number) {
  const random = (x: number, y: number) => Math.abs(Math.sin(x * 127.1 + y * 311.7) * 43758.5453) % 1;
  const blotches = (size: number) => {
    const [x, y] = [east / size, south / size];
    const [left, top] = [Math.floor(x), Math.floor(y)];
    const along = (row: number) => random(left, row) * (left + 1 - x) + random(left + 1, row) * (x - left);
    return along(top) * (top + 1 - y) + along(top + 1) * (y - top);
  };
  return 30 + 120 * blotches(90) + 50 * blotches(31) + 30 * blotches(11);
}

/** The scans are turned by 37°, and have pixels of a metre. */
const groundOf = ([column, row]: number[]) => [440 + 0.8 * column - 0.6 * row, 80 + 0.6 * column + 0.8 * row];
const utmOf = (pixel: number[]) => [WEST + groundOf(pixel)[0], NORTH - groundOf(pixel)[1]] as const;
const lonLatOf = (pixel: number[]) => toLonLat(UTM, ...utmOf(pixel));

function writePicture(
  path: string,
  side: number,
  colourAt: (pixel: number[]) => number[],
  options: (string | number)[],
) {
  const pixels = Buffer.alloc(3 * side * side);
  for (let index = 0; index < side * side; index++) {
    pixels.set(colourAt([(index % side) + 0.5, Math.floor(index / side) + 0.5]), 3 * index);
  }
  writeFileSync(`${path}.ppm`, Buffer.concat([Buffer.from(`P6 ${side} ${side} 255\n`), pixels]));
  gdal("gdal_translate", [...options, `${path}.ppm`, path]);
  return path;
}

/** The ground is grey, and a scan has only its red. */
function writeScan(path: string, blue: number) {
  return writePicture(path, SCAN_SIDE, (pixel) => [brightness(...(groundOf(pixel) as [number, number])), 60, blue], []);
}

/** Where a pixel is on the page, while the whole scan is shown. */
async function onPage(pane: Locator, [column, row]: number[]) {
  await pane.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await pane.evaluate((element) => element.getBoundingClientRect().toJSON());
  const scale = (Math.min(width, height) - 48) / SCAN_SIDE;
  return [x + width / 2 + (column - SCAN_SIDE / 2) * scale, y + height / 2 + (row - SCAN_SIDE / 2) * scale] as const;
}

async function centreOn(office: Office, pixel: number[]) {
  const [lon, lat] = lonLatOf(pixel);
  const search = office.page.getByRole("searchbox");
  await search.fill(`${lat.toFixed(7)}, ${lon.toFixed(7)}`);
  await search.press("Enter");
  await expect(office.page.locator(".pane-surface:focus")).toBeVisible();
}

const sceneNamed = (office: Office, name: string) =>
  JSON.parse(office.terra(["scenes", "--json", "--where", `name=${name}`])).scenes[0];

/** The farthest that any corner is from where it should be. */
const cornerErrorM = (corners: number[][], wanted: number[][]) =>
  Math.max(
    ...corners.map(([lon, lat], index) =>
      Math.hypot((lon - wanted[index][0]) * 81_500, (lat - wanted[index][1]) * 111_100),
    ),
  );

const CORNERS = [
  [0, 0],
  [SCAN_SIDE, 0],
  [SCAN_SIDE, SCAN_SIDE],
  [0, SCAN_SIDE],
];

test("a scan with no position is pointed at, placed by points where GDAL puts it, and the next is matched", async ({
  office,
  page,
}, info) => {
  const place = ["-a_srs", UTM, "-a_ullr", WEST, NORTH, WEST + GROUND_SIDE, NORTH - GROUND_SIDE];
  const grey = ([east, south]: number[]) => Array(3).fill(brightness(east, south));
  office.terra([
    "load",
    writePicture(info.outputPath("ground_2020.tif"), GROUND_SIDE, grey, place),
    "--theme",
    "ground",
    "--kind",
    "photo",
  ]);
  const scans = [writeScan(info.outputPath("a_1950.png"), 20), writeScan(info.outputPath("b_1960.png"), 30)];
  await office.signIn(office.token("librarian", "--uploader", "--project", "archive"));
  await office.open("upload");
  await page.locator("input[name=files]").setInputFiles(scans);

  await office.press("Place all 2 pictures anyway");
  await centreOn(office, [330, 280]);
  await page.getByLabel("Its width on the ground").fill("620");
  await office.isAccessible();
  await office.press("Put it here");
  await office.press("Publish 2 scenes");
  await office.press("Place 2 rough scans", "link");

  const scan = page.getByRole("application", { name: "The scan" });
  await expect(page.getByLabel("Imagery on the map")).toHaveValue("ground");
  const marked = [
    [100, 120],
    [480, 110],
    [470, 470],
    [120, 490],
    [300, 300],
  ];
  const fits: { points: { pixel: number[]; ground: number[] }[] }[] = [];
  page.on("request", (request) => request.url().endsWith("/fit") && fits.push(request.postDataJSON()));
  for (const [index, pixel] of marked.entries()) {
    // The second is put in the wrong spot, and dragged later.
    const spot = await onPage(scan, index === 1 ? [400, 200] : pixel);
    await (office.isPhone ? page.touchscreen.tap(...spot) : page.mouse.click(...spot));
    await expect(page.getByText(`Point ${index + 1}: now click the same spot on the map.`)).toBeVisible();
    await centreOn(office, pixel);
    await page.keyboard.press("Enter");
  }
  const points = page.getByRole("list", { name: "Control points" }).getByRole("listitem");
  await expect(points.nth(1)).toContainText("Outlier");
  await page.mouse.move(...(await onPage(scan, [400, 200])));
  await page.mouse.down();
  await page.mouse.move(...(await onPage(scan, marked[1])), { steps: 3 });
  await page.mouse.up();
  await office.press("Delete point 5");
  await expect(points).toHaveText(Array(4).fill(/^\d[012]\.\d px/));
  await office.isAccessible();

  // The preview has the ground's own brightness in its red, so it lies on the right ground.
  await centreOn(office, [300, 300]);
  const map = page.getByRole("application", { name: "The map" });
  Object.assign(office, { map });
  await map.scrollIntoViewIfNeeded();
  const offsets = [
    [-50, -30],
    [45, -20],
    [-35, 40],
    [40, 35],
  ];
  await page.getByLabel("Scan's opacity").fill("0");
  await expect(map).toHaveAttribute("aria-busy", "false");
  await expect
    .poll(async () => (await office.pixels(offsets)).every(([red, , blue]) => Math.abs(red - blue) < 6))
    .toBe(true);
  const beneath = await office.pixels(offsets);
  await page.getByLabel("Scan's opacity").fill("100");
  await office.shows(
    ...offsets.map(([right, down], index) => [right, down, [beneath[index][0], 60, 20]] as [number, number, number[]]),
  );

  await office.press("Save");
  await expect(page.getByText("Saved.")).toBeVisible();
  const gcps = fits.at(-1)?.points.flatMap(({ pixel }, index) => ["-gcp", ...pixel, ...utmOf(marked[index])]) ?? [];
  const byGdal = gdal(
    "gdaltransform",
    [...gcps, "-order", 1, "-output_xy"],
    CORNERS.map((corner) => `${corner.join(" ")}\n`).join(""),
  );
  const placed = sceneNamed(office, "a_1950.png");
  expect(placed.placed).toBe("points");
  const inUtm = byGdal
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number));
  expect(
    cornerErrorM(
      placed.corners,
      inUtm.map(([east, north]) => toLonLat(UTM, east, north)),
    ),
  ).toBeLessThan(0.1);
  expect(cornerErrorM(placed.corners, CORNERS.map(lonLatOf))).toBeLessThan(8);

  await office.press("Next");
  await expect(page.getByRole("heading", { name: "b_1960.png" })).toBeVisible();
  if (office.isPhone) return;
  await expect(page.getByLabel("Imagery on the map")).toHaveValue("ground");
  await office.press("Try automatic matching");
  await expect(page.getByText(/Matched with ground.*and saved/)).toBeVisible();
  await expect(points.nth(9)).toContainText("px");
  expect(cornerErrorM(sceneNamed(office, "b_1960.png").corners, CORNERS.map(lonLatOf))).toBeLessThan(2);
  await office.press("Next");
  await expect(page.getByText("No other frame is still rough.")).toBeVisible();
});
