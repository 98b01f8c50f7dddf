// A site's own name, first view, units and home system, and the map in another page.

import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "./support/atlas";
import { gdal, serve, terra } from "./support/terra";
import { MARKUP, writeScene } from "./support/world";

const TITLE = `Floyd County ${MARKUP}`;
/** NAD83 / Iowa North, in US survey feet. */
const STATE_PLANE = "EPSG:3417";
const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 40" onload="alert(1)">
  <script>alert(2)</script><circle cx="20" cy="20" r="18" fill="#17693a"/></svg>`;

let folder: string;
let server: Awaited<ReturnType<typeof serve>>;

test.describe.configure({ mode: "default" });

test.beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "terra-site-"));
  const warehouse = join(folder, "warehouse");
  terra(warehouse, ["load", writeScene(join(folder, "new.tif"), ["green"]), "--vintage", "2020"]);
  terra(warehouse, ["load", writeScene(join(folder, "old.tif"), ["purple"]), "--vintage", "2010"]);
  writeFileSync(join(folder, "logo.svg"), LOGO);
  const naming = ["--title", TITLE, "--about", "Every flight since 1937", "--logo", join(folder, "logo.svg")];
  const habits = ["--units", "us", "--crs", STATE_PLANE, "--view", "#at=43.001,-93,9&layers=photo@2010"];
  writeFileSync(join(folder, "points.csv"), "name,lon,lat\nThe mill,-92.998,43.002\n");
  for (const name of ["mills", "wells"])
    terra(warehouse, ["overlay", "import", join(folder, "points.csv"), "--name", name]);
  terra(warehouse, ["site", ...naming, ...habits, "--overlays", "mills"]);
  server = await serve(warehouse);
});

test.afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

test("a site opens on its first view, under its own name, and prints with that", async ({ atlas, page }) => {
  await atlas.open("", server.url);
  await atlas.shows([0, 0, "purple"]);
  expect(atlas.camera()).toEqual([43.001, -93, 9]);
  await expect(page).toHaveURL(/overlays=mills(&|$)/);
  await expect(page).toHaveTitle(TITLE);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(TITLE);
  await expect(page.locator("#brand img")).not.toHaveJSProperty("naturalWidth", 0);
  await expect(page.locator("#scale")).toContainText("ft");
  await atlas.isAccessible();

  await page.locator("#scale").click();
  await page.reload();
  await expect(page.locator("#scale")).toHaveText(/\d m$/);

  await atlas.press("Share");
  await atlas.press("Print view");
  await expect(page.locator("#paper .letterhead")).toHaveText(TITLE);
});

test("the home system is in search, the readout and downloads", async ({ atlas, page, isMobile }) => {
  test.skip(isMobile, "the layout plays no part");
  const projected = gdal("gdaltransform", ["-s_srs", "EPSG:4326", "-t_srs", STATE_PLANE, "-output_xy"], "-93.002 43\n");
  const [east, north] = projected.split(" ").map((text) => Number(Number(text).toFixed(2)));
  await atlas.open("", server.url);
  await page
    .getByRole("combobox")
    .first()
    .fill(`N ${north.toLocaleString("en-US")} E ${east.toLocaleString("en-US")}`);
  await page.getByRole("option", { name: `${east} E` }).click();
  await expect(atlas.panel).toContainText("43.000000, -93.002000");
  await expect(atlas.panel).toContainText(`${east.toFixed(2)} E, ${north.toFixed(2)} N`);

  await atlas.press("Download");
  await atlas.press("Use the whole view");
  const saving = page.waitForEvent("download");
  await atlas.press("Save file");
  expect(gdal("gdalsrsinfo", ["-o", "epsg", await (await saving).path()])).toContain(STATE_PLANE);
  await page.getByRole("combobox", { name: "Coordinate system" }).selectOption({ label: "UTM" });
  await expect(atlas.panel).toContainText("EPSG:32615");
});

test("a scene's record bears the site's name, and its logo is never a page", async ({ atlas, page, isMobile }) => {
  test.skip(isMobile, "the layout plays no part");
  atlas.origin = new URL(server.url).origin;
  const [{ id }] = JSON.parse(terra(join(folder, "warehouse"), ["scenes", "photo@2020", "--json"])).scenes;
  await page.goto(`${server.url}scene?id=${id}`);
  await expect(page).toHaveTitle(`new.tif · ${TITLE}`);
  await expect(page.getByRole("banner")).toContainText(TITLE);

  const saving = page.waitForEvent("download");
  await page.evaluate(() => (location.href = "api/site/logo"));
  expect((await saving).suggestedFilename()).toBe("logo.svg");
});

test("the code from Share embeds a map that leaves its page alone", async ({ atlas, page, isMobile }) => {
  await atlas.open("#at=43,-93,10&layers=photo", server.url);
  await atlas.press("Share");
  const code = await atlas.panel.getByText("<iframe").textContent();
  const filler = (height: number) => `<div style="height: ${height}px"></div>`;
  const head = `<!doctype html><meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">`;
  const html = `${head}<input autofocus>${filler(100)}${code}${filler(2000)}`;
  const host = createServer((_, reply) => reply.setHeader("content-type", "text/html").end(html));
  await once(host.listen(0, "127.0.0.1"), "listening");
  const hostUrl = `http://127.0.0.1:${(host.address() as AddressInfo).port}/`;
  await page.goto(hostUrl);
  host.close();
  expect(atlas.errors.splice(0)).toEqual([`outside request: ${hostUrl}`]);

  const frame = page.frameLocator("iframe");
  const fullMap = frame.getByRole("link", { name: "Full map" });
  const scrolled = () => page.evaluate(() => scrollY);
  const entries = await page.evaluate(() => history.length);
  await expect(frame.getByRole("application")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator("iframe")).toHaveAttribute("title", TITLE);
  await expect(page.locator("input")).toBeFocused();
  await expect(frame.getByRole("navigation")).toBeHidden();
  await expect(fullMap).toHaveAttribute("href", `${server.url}#at=43,-93,10&layers=photo`);
  expect(await scrolled()).toBe(0);

  const device = await page.context().newCDPSession(page);
  const slide = async (...columns: number[]) => {
    for (const y of [380, 360, 340, 320, 300]) {
      const touchPoints = columns.map((x, id) => ({ x, y, id }));
      await device.send("Input.dispatchTouchEvent", { type: y === 380 ? "touchStart" : "touchMove", touchPoints });
    }
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const turnWheel = async () => {
    await page.mouse.move(200, 300);
    await page.mouse.wheel(0, 100);
  };

  if (isMobile) await slide(120, 220);
  else await page.keyboard.down("Control").then(turnWheel);
  await expect(fullMap).not.toHaveAttribute("href", /at=43,-93,10&/);
  await page.keyboard.up("Control");
  expect(await scrolled()).toBe(0);

  await frame.getByRole("radio", { name: "2010" }).click();
  await expect(fullMap).toHaveAttribute("href", /photo@2010/);
  expect(await page.evaluate(() => history.length)).toBe(entries);

  const before = await fullMap.getAttribute("href");
  await (isMobile ? slide(120) : turnWheel());
  await expect(frame.locator("#gesture-hint")).toHaveText(isMobile ? /two fingers/ : /Ctrl and scroll/);
  await expect.poll(scrolled).toBeGreaterThan(30);
  await expect(fullMap).toHaveAttribute("href", before ?? "");

  const opening = page.context().waitForEvent("page");
  await fullMap.click();
  await expect(await opening).toHaveURL(before ?? "");
});
