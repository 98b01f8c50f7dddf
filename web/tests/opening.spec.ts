// What the map opens on, what it says when it has nothing to show, and how it comes through an outage.

import { mkdirSync } from "node:fs";
import { expect, test } from "./support/atlas";
import { serve, terra } from "./support/terra";
import { HOME, writeScene } from "./support/world";

test.skip(({ isMobile }) => isMobile, "The layout does not matter here.");

test("a token's link opens on its own imagery", async ({ atlas }) => {
  await atlas.open(`?token=${process.env.CLIENT_TOKEN}`);
  await atlas.shows([-40, -40, "pink"]);
});

test("a revoked link, and a private server without one, each give a next step", async ({ atlas, page }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  terra(warehouse, ["load", writeScene(info.outputPath("ortho.tif"), ["pink"]), "--theme", "acme", "--private"]);
  const token = terra(warehouse, ["token", "create", "client", "--theme", "acme"]).trim();
  terra(warehouse, ["token", "revoke", "client"]);
  const server = await serve(warehouse);
  try {
    await atlas.open("", server.url);
    const card = page.getByRole("region", { name: "Getting started" });
    await expect.soft(card).toContainText("Ask whoever runs this site");
    await expect.soft(card).not.toContainText("terra ");

    atlas.expected = /401/;
    await page.goto(`${server.url}?token=${token}`);
    await expect(card).toContainText("ask for a new link");
    await atlas.isAccessible();
    await atlas.press("Open the public map", "link");
    await expect(card).toContainText("No imagery to show");
  } finally {
    await page.close();
    await server.stop();
  }
});

test("the map opens on the files that the server was started with", async ({ atlas, page }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  const small = [499_900, 4_760_900, 500_100, 4_760_700];
  const older = writeScene(info.outputPath("farm_1990.tif"), ["teal"], "EPSG:32615", small);
  terra(warehouse, ["load", writeScene(info.outputPath("county_2020.tif"), ["red"]), older]);
  const server = await serve(warehouse, [older]);
  try {
    await atlas.open("", server.url);
    await atlas.shows([-200, -200, "teal"], [200, 200, "teal"]);
  } finally {
    await page.close();
    await server.stop();
  }
});

test("the caption, timeline and download catch up after an outage", async ({ atlas, page }) => {
  atlas.expected = /net::ERR_/;
  await atlas.open("#at=41,-90,10");
  await atlas.press("Download");
  await expect(atlas.panel).toContainText("Drag a box");
  await page.route("**/api/**", (route) => route.abort());
  await atlas.open();
  await atlas.press("Use the whole view");
  await expect(atlas.panel).toContainText("not answering");

  await page.unrouteAll();
  await expect(page.locator("#caption")).toContainText("Homestead");
  await expect(page.getByRole("radio", { name: "2010" })).toBeVisible();
  await expect(atlas.panel).toContainText("pixels");
});

test("a request that is never answered is given up, and made again", async ({ atlas, page }) => {
  await page.clock.install();
  await page.route("**/api/places/nearest?*", () => undefined, { times: 1 });
  await atlas.open(`#at=${HOME},10`);
  await expect(page.locator("#caption")).toBeEmpty();
  await page.clock.fastForward("01:05");
  await expect(page.locator("#caption")).toContainText("Homestead");
});
