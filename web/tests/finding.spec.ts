import { expect, test } from "./support/atlas";
import { HOME, MARKUP } from "./support/world";

test("search finds places as they are typed, marks those with imagery, and goes there @firefox", async ({
  atlas,
  page,
  isMobile,
}) => {
  await atlas.open("#at=41,-90,12");
  const box = page.getByRole("combobox", { name: /Search/ });
  await box.pressSequentially("rockf");
  await expect(page.getByRole("option")).toHaveCount(2);
  await expect(page.getByRole("option").filter({ hasText: "Imagery" })).toHaveCount(0);
  await atlas.isAccessible();

  if (isMobile) await page.getByRole("option", { name: /Iowa/ }).tap();
  else {
    await expect(page.getByRole("option").nth(1)).toContainText("Iowa");
    await box.press("ArrowDown");
    await box.press("Enter");
  }
  await expect(page).toHaveURL(/pin=43.05219,-92.94853/);
  await expect(page).toHaveTitle(/Rockford, Iowa, United States · Terra/);
  await expect(page.locator("#caption")).toContainText("Rockford, Iowa");

  await box.fill("homest");
  await expect(page.getByRole("option")).toHaveText([/Homestead.*Imagery/]);
  await box.fill("43.002, -93.002");
  await box.press("Enter");
  await expect(page).toHaveURL(/pin=43.002,-93.002/);

  await page.goBack();
  await expect(page).toHaveURL(/pin=43.05219/);
  await page.goBack();
  await atlas.shows([60, -100, "teal"]);
});

test("search says when nothing matches, and shows names as text", async ({ atlas, page }) => {
  await atlas.open();
  const box = page.getByRole("combobox", { name: /Search/ });
  await box.fill("qqqqxx");
  await expect(page.getByText("No place or scene matches “qqqqxx”.")).toBeVisible();
  await box.fill("zed");
  await expect(page.getByRole("option")).toContainText(MARKUP);
  await expect(page.locator("#credits")).toContainText(`County ${MARKUP}`);
});

test("places are labelled on the map, unless that is turned off", async ({ atlas }) => {
  const around = Array.from({ length: 60 }, (_, x) => [x - 30, -11]);
  const hasWhiteText = async () => (await atlas.pixels(around)).some((pixel) => Math.min(...pixel) > 200);
  await atlas.open("#at=43.003,-92.996,10");
  await expect.poll(hasWhiteText).toBe(true);
  await atlas.press("Layers");
  await atlas.press("Place names", "checkbox");
  await atlas.press("Close");
  await expect.poll(hasWhiteText).toBe(false);
});

test("the Places list leads to featured places and to each loaded area", async ({ atlas, page }) => {
  await atlas.open();
  await atlas.press("Places");
  const farm = page.getByRole("button", { name: /The old farm/ });
  await expect
    .poll(() => farm.locator("img").evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  await atlas.isAccessible();
  await farm.click();
  await atlas.shows([60, -60, "purple"]);

  if (atlas.isPhone) await atlas.press("Places");
  await page.getByRole("button", { name: /Photo · 1995/ }).click();
  await atlas.shows([60, -60, "teal"]);
});

test("away from the imagery, a hint leads back to it", async ({ atlas }) => {
  await atlas.open("#at=41.2,-90,10&layers=topo");
  await atlas.press("Go to the nearest");
  await atlas.shows([0, -60, "teal"]);
});

test("locate me goes to the browser's position", async ({ atlas, context, page }) => {
  await context.grantPermissions(["geolocation"]);
  await context.setGeolocation({ latitude: 41, longitude: -90.01, accuracy: 20 });
  await atlas.open(`#at=${HOME},20`);
  await atlas.press("Locate me");
  await expect.poll(() => atlas.camera()).toEqual([41, -90.01, 12]);
  await expect(page.locator(".located")).toBeInViewport();
});
