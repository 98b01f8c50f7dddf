// What most visits are made of. Tests with @firefox in their titles also run in Firefox.

import { expect, test } from "./support/atlas";
import { test as inOffice } from "./support/office";
import { HEIGHT_M, writeScene } from "./support/world";

test.skip(({ browserName }) => browserName !== "firefox", "Other tests take each of these paths in Chromium.");

test("opens on the imagery, and a click tells what is there @firefox", async ({ atlas }) => {
  await atlas.open("");
  await atlas.shows([-40, -40, "red"], [40, -20, "green"], [-40, 40, "blue"], [40, 40, "yellow"]);
  await atlas.pick(100, -120);
  await expect(atlas.panel).toContainText(`${HEIGHT_M} m`);
  await atlas.panel.getByRole("button", { name: /Photo · 2010/ }).click();
  await atlas.shows([40, 40, "purple"]);
});

inOffice("signs in to the console, and uploads and publishes a flight @firefox", async ({ office, page }, info) => {
  const ortho = writeScene(info.outputPath("ortho_2020-06-01.tif"), ["red", "green", "blue", "yellow"]);
  const token = await office.token("boss", "--operator");
  await page.goto(`${office.url}admin`);
  await page.getByLabel("Link or token").fill(token);
  await office.press("Sign in");
  await office.isShown();

  await office.open("upload");
  await page.locator("input[type=file]:not([name=folder])").setInputFiles(ortho);
  await expect(page.getByRole("heading", { name: "1 scene ready" })).toBeVisible();
  await office.map.scrollIntoViewIfNeeded();
  await office.shows([-40, -40, "red"], [40, 40, "yellow"]);
  await office.press("Publish 1 scene");
  await expect(page.getByRole("heading", { name: /is published/ })).toBeVisible();
  expect(JSON.parse(office.terra(["scenes", "--json"])).scenes).toHaveLength(1);
});
