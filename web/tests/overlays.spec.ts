// Overlays, over scenes far from their zone's middle, where UTM and Web Mercator are turned against each other.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Atlas, expect, test } from "./support/atlas";
import { serve, terra, toLonLat } from "./support/terra";
import { MARKUP, writeScene } from "./support/world";

const UTM = "EPSG:32615";
/** Where each scene's four colours meet. */
const [EAST, NORTH] = [300_032, 4_760_832];
const WHITE = [255, 255, 255];
const MARK = [228, 87, 46];

let folder: string;
let server: Awaited<ReturnType<typeof serve>>;

/** `shapes` are in metres from where the colours meet. */
function importOverlay(name: string, type: string, shapes: [number[][], object][], ...flags: string[]) {
  const features = shapes.map(([offsets, properties]) => {
    const line = offsets.map(([east, north]) => [EAST + east, NORTH + north]);
    return { type: "Feature", properties, geometry: { type, coordinates: type === "Polygon" ? [line] : line } };
  });
  const file = join(folder, `${name}.geojson`);
  const crs = { type: "name", properties: { name: UTM } };
  writeFileSync(file, JSON.stringify({ type: "FeatureCollection", crs, features }));
  terra(join(folder, "warehouse"), ["overlay", "import", file, "--name", name, ...flags]);
}

const box = (west: number, south: number, east: number, north: number) => [
  [west, south],
  [east, south],
  [east, north],
  [west, north],
  [west, south],
];

function view(scale: number, east = 0, north = 0) {
  const [lon, lat] = toLonLat(UTM, EAST + east, NORTH + north);
  return `#at=${lat},${lon},${scale}`;
}

const PARCELS: [number[][], object][] = [
  [box(-150, 100, -50, 160), { PIN: "12-345", SITUS: "101 N Main St", OWNER: "Unlisted Owner", NOTE: MARKUP }],
  // Two flats on one lot.
  [box(50, 100, 150, 160), { PIN: "12-346", SITUS: "7 Oak Ave Apt 1", OWNER: "Bo Marsh" }],
  [box(50, 100, 150, 160), { PIN: "12-347", SITUS: "7 Oak Ave Apt 2", OWNER: "Cy Lowe" }],
];

test.describe.configure({ mode: "default" });

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "terra-overlays-"));
  const warehouse = join(folder, "warehouse");
  for (const [theme, reach] of Object.entries({ near: 600, far: 38_400 })) {
    const corners = [EAST - reach, NORTH + reach, EAST + reach, NORTH - reach];
    const scene = writeScene(join(folder, `${theme}.tif`), ["red", "green", "blue", "yellow"], UTM, corners);
    terra(warehouse, ["load", scene, "--theme", theme, "--kind", "photo"]);
  }
  importOverlay("quarter", "Polygon", [[box(0, 0, 30_000, 30_000), {}]], "--colour", "white");
  const described = ["--title", "Tax parcels", "--credit", "The assessor", "--colour", "white"];
  importOverlay("parcels", "Polygon", PARCELS, "--search", "pin,situs", "--fields", "note", ...described);
  server = await serve(warehouse);
});

test.afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

const STEPS = Array.from({ length: 41 }, (_, step) => step - 20);
/** Across the quarter's western side, and across its southern one. */
const CUTS = [STEPS.map((step) => [step, -60]), STEPS.map((step) => [60, step])];
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

async function alongCuts(atlas: Atlas, find: (pixels: number[][]) => number) {
  const pixels = await atlas.pixels(CUTS.flat());
  return [find(pixels.slice(0, STEPS.length)), find(pixels.slice(STEPS.length))];
}

/** In pixels along the cut: where one colour gives way to the next. */
function edgeOf(pixels: number[][]) {
  const [first, last] = [pixels[0][0], pixels[pixels.length - 1][0]];
  return sum(pixels.map(([red]) => (red - last) / (first - last)));
}

/** The middle of the white line, which is all that has much blue in it. NaN if there is none. */
function lineOf(pixels: number[][]) {
  const weights = pixels.map(([, , blue]) => Math.max(blue - 100, 0));
  return sum(weights.map((weight, step) => weight * (step + 0.5))) / sum(weights);
}

for (const [projection, theme, scale] of [
  ["UTM", "near", 9.6],
  ["Web Mercator", "far", 17],
] as const) {
  test(`an overlay lies within a pixel of the imagery in ${projection}`, async ({ atlas }) => {
    const metres = 2 ** (scale - 10);
    const link = `${view(scale, 7.3 * metres, -4.6 * metres)}&layers=${theme}&names=0`;
    await atlas.open(`${link}&overlays=`, server.url);
    const edges = await alongCuts(atlas, edgeOf);
    expect(atlas.requests.filter((address) => address.includes(".mvt"))).toEqual([]);
    expect(atlas.requests.some((address) => address.includes(projection === "UTM" ? "/tiles/" : "/xyz/"))).toBe(true);

    await atlas.open(`${link}&overlays=quarter`, server.url);
    const gap = async () => Math.max(...(await alongCuts(atlas, lineOf)).map((at, cut) => Math.abs(at - edges[cut])));
    await expect.poll(gap).toBeLessThan(1);

    // The server cuts a polygon along every tile's edge, and none of that may show.
    const inside = Array.from({ length: 150 }, (_, step) => [25 + step, -25 - step]);
    expect((await atlas.pixels(inside)).filter(([, , blue]) => blue > 100)).toEqual([]);
  });
}

/** Waits until some pixel near the offset has about this colour, or until none has. */
async function expectNear(atlas: Atlas, [right, down]: number[], colour: number[], isThere = true) {
  const around = STEPS.flatMap((step) => [-2, -1, 0, 1, 2].map((rise) => [right + step, down + rise]));
  const isLike = (pixel: number[]) => pixel.every((value, band) => Math.abs(value - colour[band]) < 24);
  await expect.poll(async () => (await atlas.pixels(around)).some(isLike)).toBe(isThere);
}

test("an overlay is labelled, clicked, switched off and printed @firefox", async ({ atlas, page, isMobile }) => {
  test.skip(isMobile, "its layout is the panels' own");
  await atlas.open(`${view(10, -200)}&layers=near&overlays=parcels`, server.url);
  await expectNear(atlas, [100, -130], WHITE);
  await expect(page.locator("#legend")).toHaveText("Tax parcels");
  await expect(page.locator("#credits")).toContainText("The assessor");

  await atlas.pick(58, -110);
  const fields = atlas.panel.getByRole("region", { name: "Tax parcels" });
  await expect(fields.locator("dd")).toHaveText(["12-345", "101 N Main St", MARKUP]);
  await expectNear(atlas, [100, -160], MARK);
  await atlas.isAccessible();

  await atlas.press("Layers");
  await atlas.press("Tax parcels", "checkbox");
  await expect(page).toHaveURL(/&overlays=(&|$)/);
  await expect(page.locator("#legend")).toBeHidden();
  await expectNear(atlas, [100, -130], WHITE, false);
  await atlas.press("Tax parcels", "checkbox");

  await atlas.press("Share");
  await atlas.press("Print view");
  await expect(page.locator("#legend")).toHaveText("Tax parcels");
  await expect(page.locator("#frame .overlays canvas").first()).toBeVisible();
});

test("a feature that is searched for is outlined, also after a reload", async ({ atlas, page, isMobile }) => {
  test.skip(isMobile, "its layout is the search's own");
  await atlas.open(`${view(12)}&layers=near&overlays=`, server.url);
  await page.getByRole("combobox", { name: /^Search/ }).fill("7 oak avenue apt 2");
  await page.getByRole("option", { name: /Apt 2.*Tax parcels/ }).click();

  const fields = atlas.panel.getByRole("region", { name: "Tax parcels" });
  const expectOutlined = async () => {
    await expect(fields.locator("dd")).toHaveText(["12-347", "7 Oak Ave Apt 2"]);
    // The lot's northern side is 30 m from its middle, which is in the middle of what the panel leaves.
    const panelWidth = (await atlas.panel.boundingBox())?.width ?? 0;
    await expectNear(atlas, [panelWidth / 2, Math.round(-30 / 2 ** (atlas.camera()[2] - 10))], MARK);
  };
  await expect(page).toHaveURL(/&overlays=parcels&feature=parcels:3:/);
  await expectOutlined();
  await page.reload();
  await expectOutlined();

  // A new import shows without a reload. Its third feature is another, so the pin decides.
  importOverlay("parcels", "Polygon", [PARCELS[2], PARCELS[0], PARCELS[0]]);
  await expect(fields.getByRole("combobox")).toHaveCount(0);
  await expectOutlined();
  importOverlay("parcels", "Polygon", PARCELS);
});
