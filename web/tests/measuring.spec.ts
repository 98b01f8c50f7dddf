import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Atlas, expect, test } from "./support/atlas";
import { buildSite, CONE, CONE_NORTH_M } from "./support/site";
import { serve, toLonLat } from "./support/terra";
import { HOME, MARKUP } from "./support/world";

/** On the central meridian a metre of the grid is 1 / 0.9996 m of ground. */
const CONE_M3 = (Math.PI * CONE.radius ** 2 * CONE.height) / 3 / 0.9996 ** 2;
const CUBIC_YARD_M3 = 0.9144 ** 3;

// One worker builds the site once.
test.describe.configure({ mode: "default" });
let folder: string;
let server: Awaited<ReturnType<typeof serve>>;

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "terra-site-"));
  buildSite(folder, join(folder, "warehouse"));
  server = await serve(join(folder, "warehouse"));
});

test.afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

/** For a link: corners in metres east and north of the cone. */
function corners(...offsets: number[][]) {
  const [lon, lat] = toLonLat("EPSG:32615", 500_000, 4_760_814.796 + CONE_NORTH_M);
  return offsets.map(([east, north]) => `${lat + north / 111_048},${lon + east / 81_508}`).join(";");
}

const open = (atlas: Atlas, fields: string) => atlas.open(`#at=${HOME},10&${fields}`, server.url);

const figure = (atlas: Atlas, name: string) => atlas.panel.locator(`dt:text-is("${name}") + dd`);

async function showsAbout(atlas: Atlas, name: string, wanted: number) {
  const ratio = async () => Number((await figure(atlas, name).innerText()).replace(/[^\d.]/g, "")) / wanted;
  await expect.poll(ratio, { intervals: [50] }).toBeCloseTo(1, 2.7);
}

async function savedCsv(atlas: Atlas) {
  const [download] = await Promise.all([atlas.page.waitForEvent("download"), atlas.press("CSV")]);
  return readFileSync(await download.path(), "utf8");
}

test("an area drawn on an orthophoto gives that flight's volume, in the link and on one sheet", async ({
  atlas,
  page,
}) => {
  await open(atlas, "layers=photo");
  await atlas.press("Measure");
  await atlas.press("Area", "radio");
  for (const [right, down] of [
    [-40, -150],
    [40, -150],
    [40, -70],
    [-40, -70],
  ])
    await atlas.pick(right, down);
  await atlas.press("Finish");
  await showsAbout(atlas, "Fill", CONE_M3);

  await page.getByRole("combobox", { name: "Base" }).selectOption("level");
  await page.getByRole("textbox", { name: "Level" }).fill("1,905");
  await page.keyboard.press("Enter");
  await expect(page.getByText("could be 1905 or 1.905")).toBeVisible();
  await page.getByRole("textbox", { name: "Level" }).fill("99,5");
  await page.keyboard.press("Enter");
  await showsAbout(atlas, "Fill", CONE_M3 + (0.5 * 80 * 80) / 0.9996 ** 2);

  await page.getByRole("combobox", { name: "Base" }).selectOption("relief@2019-06-01");
  await page.getByRole("textbox", { name: "Name" }).fill(`=A&B ${MARKUP}`);
  await expect(page).toHaveURL(/name=%3DA%26B.*alert.*&base=relief@2019-06-01&area=/);
  await page.reload();
  await atlas.press("US", "radio");
  await showsAbout(atlas, "Net", CONE_M3 / CUBIC_YARD_M3);
  expect(await savedCsv(atlas)).toMatch(/fill_yd3[^]*'=A&B/);

  await atlas.press("Print");
  await expect(page.getByRole("heading", { name: `=A&B ${MARKUP}` })).toBeVisible();
  await expect(page.locator(".sheet-tables")).toContainText(/Fill12,3\d\d yd³.*2020-06-01.*2019-06-01.*499960\.00/);
  const pdf = await page.pdf({ preferCSSPageSize: true });
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(1);
});

test("dragging a corner measures again, and says where there is no data or the outline crosses", async ({
  atlas,
  page,
}) => {
  await open(atlas, `layers=photo&base=relief@2019-06-01&area=${corners([-40, 100], [60, 100], [60, 50], [-40, 50])}`);
  await expect(figure(atlas, "No data")).toHaveText("None");
  // A triangle with sides of 20 m and 33.3 m is past the earlier flight's end, of 5,750 m² in all.
  await atlas.drag([60, -160], [90, -160]);
  await expect(figure(atlas, "No data")).toContainText("5.8%");
  await atlas.drag([90, -160], [-70, -185]);
  await expect(atlas.panel).toContainText("crosses itself");
  await expect(figure(atlas, "Net")).toBeHidden();
  await atlas.press("Undo");

  await page.getByRole("combobox", { name: "Surface" }).selectOption("ndvi@2020-06-01");
  await expect(figure(atlas, "Least")).toContainText("0.40");
  await atlas.isAccessible();
});

test("a line's chart has every date, and follows the pointer on the ground", async ({ atlas, page }) => {
  await open(atlas, `layers=photo&contours=2m&line=${corners([-90, 80], [0, 0], [90, 80])}`);
  await expect(page.getByRole("region", { name: "Legend", includeHidden: true })).toContainText("Contours every 2 m");
  const plot = page.getByRole("slider", { name: "Place along the profile" });
  await expect(plot.locator(".trace")).toHaveCount(2);

  await plot.press("End");
  await expect(plot).toHaveAttribute("aria-valuetext", /2020-06-01 100.00 m.*2019-06-01 No data/);
  const bend = await plot.locator(".bend").evaluate((line) => line.getBoundingClientRect().toJSON());
  const onBend = [bend.x + bend.width / 2, bend.y + 20] as const;
  await (atlas.isPhone ? page.touchscreen.tap(...onBend) : page.mouse.move(...onBend));
  await expect(plot).toHaveAttribute("aria-valuetext", /2020-06-01 109\.\d\d m.*2019-06-01 100.00 m/);
  await expect(page.locator(".on-profile")).toBeVisible();
  expect(await savedCsv(atlas)).toMatch(/relief@2020-06-01.*relief@2019-06-01/);
});
