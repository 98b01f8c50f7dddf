import type { Page } from "@playwright/test";
import { expect } from "./support/atlas";
import { LONE_PLOT, PAIRED_PLOTS, PLOTS, SMALL_SITE, test } from "./support/county";
import { toLonLat } from "./support/terra";

test.skip(({ isMobile }) => isMobile, "The layout does not matter here.");
// One worker, so that the warehouse is built once.
test.describe.configure({ mode: "default" });

const DOT = [228, 87, 46];
const searchBox = (page: Page) => page.getByRole("combobox", { name: /Search/ });
const latLon = (x: number, y: number) => toLonLat("EPSG:32615", x, y).reverse().join();

test("a small site within a larger area's box has a dot and a card", async ({ atlas, county }) => {
  await atlas.open(`#at=${latLon(...SMALL_SITE)},14.4`, county);
  await atlas.shows([0, 0, DOT]);
  await atlas.pick(0, 0);
  await atlas.shows([-100, -100, "yellow"], [100, 100, "yellow"]);
  await atlas.press("Places");
  await expect(atlas.panel.getByText("Photo · 2020 · 1 scene")).toHaveCount(1);
});

test("each of more than 500 areas has a dot and a card", async ({ atlas, county }) => {
  await atlas.open(`#at=${latLon(LONE_PLOT[0] + 30, LONE_PLOT[1] - 30)},17`, county);
  await atlas.shows([0, 0, DOT]);
  await atlas.press("Places");
  await atlas.panel.getByText("More areas").click();
  await expect(atlas.panel.locator("li")).toHaveCount(PLOTS + 2);
  await expect(atlas.panel.getByText("More areas")).toBeHidden();
});

test("a click on a stack of dots zooms in until they are apart", async ({ atlas, county }) => {
  const [, [east, north]] = PAIRED_PLOTS;
  await atlas.open(`#at=${latLon(east - 300, north)},18`, county);
  await atlas.shows([0, 0, DOT]);
  await atlas.pick(0, 0);
  await expect.poll(() => atlas.camera()[2]).toBeLessThan(14);
  // Both plots, 37 pixels either side of the middle.
  await atlas.shows([-37, 0, DOT], [37, 0, DOT]);
});

test("the caption names the place that was found, and then what is beside the panel", async ({
  atlas,
  county,
  page,
}) => {
  await atlas.open("", county);
  await searchBox(page).fill("paris");
  await searchBox(page).press("Enter");
  await expect(page.locator("#caption")).toHaveText("Paris, Texas, United States");
  await searchBox(page).fill("33.661N 95.556W");
  await searchBox(page).press("Enter");
  await expect.poll(() => atlas.camera()[2]).toBeLessThan(12);
  await expect(page.locator("#caption")).toHaveText("Paris, Texas, United States");
});

test("a misspelled name finds the town that the map is on", async ({ atlas, county, page }) => {
  await atlas.open("#at=43.595,-96.572,14", county);
  await searchBox(page).fill("Brandn");
  await expect(page.getByRole("option")).toHaveText([/South Dakota/, /Florida/]);
});

test("a state's name finds the state first", async ({ atlas, county, page }) => {
  await atlas.open("#at=40.739,-111.924,14", county);
  await searchBox(page).fill("Utah");
  await expect(page.getByRole("option")).toHaveText([/State of Utah/, /Utahna/]);
});

test("the highlighted result stays in sight in a short window", async ({ atlas, county, page }) => {
  await page.setViewportSize({ width: 800, height: 320 });
  await atlas.open("", county);
  await searchBox(page).fill("springfield");
  await expect(page.getByRole("option")).toHaveCount(7);
  await searchBox(page).press("ArrowUp");
  await expect(page.getByRole("option").last()).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("option").last()).toBeInViewport({ ratio: 0.9 });
});
