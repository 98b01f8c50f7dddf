import { expect, test } from "./support/atlas";
import { gdal, toLonLat } from "./support/terra";
import { COLOURS, HEIGHT_M, HOME, MARKUP } from "./support/world";

test("a click tells what is here, as PROJ would", async ({ atlas, context, page }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await atlas.open();
  await atlas.pick(100, -120);
  const copied = async (label: string) => {
    await atlas.press(`Copy ${label}`);
    await expect(page.getByText(`${label} copied`)).toBeVisible();
    return page.evaluate(() => navigator.clipboard.readText());
  };

  const [lon, lat] = toLonLat("EPSG:32615", 500_100, 4_760_934.796);
  await expect(atlas.panel).toContainText(`${HEIGHT_M} m`);
  expect(await copied("Decimal")).toBe(`${lat.toFixed(6)}, ${lon.toFixed(6)}`);
  expect(await copied("UTM")).toBe("15N 500100.0 4760934.8");
  await expect(atlas.panel).toContainText(`43°00'03.89"N 92°59'55.58"W`);
  await expect(atlas.panel).toContainText(/15T WH 00(099|100) 60934/);

  const scene = atlas.panel.getByRole("listitem").filter({ hasText: "Photo · 2020" });
  await expect(scene).toContainText(`1 m per pixel · County ${MARKUP}new.tif`);
  await expect(scene.getByText("Shown")).toBeVisible();
  await atlas.isAccessible();
  await atlas.panel.getByRole("button", { name: /Photo · 2010/ }).click();
  await expect(page).toHaveURL(/layers=photo@2010&pin=/);
  await atlas.press("Remove pin");
  await expect(page).not.toHaveURL(/pin=/);
});

test("measures distance and area on the ground, in either units @firefox", async ({ atlas, page }) => {
  await atlas.open();
  await atlas.press("Measure");
  const reading = atlas.panel.getByRole("status");
  await atlas.pick(-100, -50);
  await atlas.pick(150, -50);
  // On the central meridian 250 m of grid are 250 / 0.9996 m of ground.
  await expect(reading).toHaveText("250.1 m");
  await atlas.pick(150, -150);
  await atlas.press("Area", "radio");
  await expect(reading).toContainText("1.25 ha");
  await atlas.press("US", "radio");
  await expect(reading).toContainText("3.09 acres");
  await expect(page.locator("#scale")).toContainText("ft");
  await atlas.isAccessible();

  await atlas.pick(0, 0);
  await expect(reading).toContainText("crosses itself");
  await atlas.press("Undo");
  await expect(reading).toContainText("3.09 acres");
  await atlas.press("Clear");
  await expect(reading).toContainText("Pick the corners");
});

test("downloads a drawn box, at the size that it showed first", async ({ atlas, page }) => {
  await atlas.open();
  await atlas.press("Download");
  await atlas.drag([-100, -150], [120, -30]);
  const reading = atlas.panel.getByRole("status");
  await expect(reading).toContainText(/22[0-2] × 12[0-2] pixels/);
  await atlas.isAccessible();
  const size = (await reading.innerText()).match(/\d+/g)?.slice(0, 2).map(Number);

  const save = async () => (await Promise.all([page.waitForEvent("download"), atlas.press("Save file")]))[0];
  const tiff = await save();
  expect(tiff.suggestedFilename()).toBe("photo.tif");
  expect(JSON.parse(gdal("gdalinfo", ["-json", await tiff.path()])).size).toEqual(size);
  const pixel = gdal("gdallocationinfo", ["-valonly", "-geoloc", await tiff.path(), 500_050, 4_760_900]).split("\n");
  for (const [band, value] of COLOURS.green.entries()) expect(Math.abs(Number(pixel[band]) - value)).toBeLessThan(6);

  await atlas.press("JPEG", "radio");
  await page.getByRole("combobox", { name: "Resolution" }).selectOption({ label: "2 m per pixel" });
  await expect(reading).toContainText(/11\d × 6\d pixels/);

  await atlas.press("New box");
  await atlas.open("#at=44,-93,10");
  await atlas.press("Use the whole view");
  await expect(atlas.panel).toContainText("no imagery");
});

test("draws the UTM grid on round eastings", async ({ atlas, page }) => {
  await atlas.open(`#at=${HOME},10&layers=photo@2010`);
  await atlas.press("Layers");
  await atlas.press("UTM grid", "checkbox");
  await expect(page).toHaveURL(/grid=1/);
  await atlas.shows([0, -130, [225, 213, 231]], [6, -130, "purple"]);
});

test("works by keyboard alone", async ({ atlas, page }) => {
  const tabTo = async (name: RegExp) => {
    const focused = () => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);
    for (let presses = 0; !name.test((await focused()) ?? ""); presses++) {
      expect(presses, `Tab never reaches ${name}`).toBeLessThan(40);
      await page.keyboard.press("Tab");
    }
  };
  await atlas.open();
  await tabTo(/^Measure$/);
  await page.keyboard.press("Enter");
  await expect(atlas.panel).toBeFocused();
  await expect(atlas.panel).toContainText("Pick two or more points");
  await tabTo(/^Map\./);
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => atlas.camera()[1]).toBeGreaterThan(-93);
  await page.keyboard.press("Enter");
  await expect(atlas.panel.getByRole("status")).toHaveText("128.1 m");

  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expect(atlas.panel).toContainText("15N 500128.0 4760814.8");
  await page.keyboard.press("Escape");

  await tabTo(/^Older$/);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/photo@2010/);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("radio", { name: "2020" })).toBeFocused();
  await page.keyboard.press("/");
  await expect(page.getByRole("combobox", { name: /Search/ })).toBeFocused();
});
