import type { Response } from "@playwright/test";
import { expect, test } from "./support/atlas";
import { HOME } from "./support/world";

test.skip(({ isMobile }) => isMobile, "The same files are fetched at any size.");

test("the first view fetches at most 250 KB of script and style", async ({ atlas, page }) => {
  const fetched: Response[] = [];
  page.on("response", (response) => {
    if (/javascript|css/.test(response.headers()["content-type"] ?? "")) fetched.push(response);
  });
  await atlas.open("");
  await page.waitForLoadState("networkidle");

  let sent = 0;
  let raw = 0;
  const modules = [];
  for (const response of fetched) {
    sent += (await response.request().sizes()).responseBodySize;
    const { length } = await response.body();
    raw += length;
    // An icon that the console shares is a tiny file of its own, and may have a panel's name.
    if (length > 1000) modules.push(response.url());
  }
  console.log(`First view: ${fetched.length} files, ${sent} bytes as sent, ${raw} raw`);
  expect(sent).toBeGreaterThan(50_000);
  expect(sent).toBeLessThanOrEqual(250_000);
  expect(modules.join()).not.toMatch(/measure|sheet|download|share|places/);
});

test("a tool that could not be fetched says so, and comes back with the view", async ({ atlas, page }) => {
  atlas.expected = /Failed to|Unable to preload/;
  await atlas.open(`#at=${HOME},10&layers=photo@2010`);
  await page.route("**/*", (route) => route.abort());
  await atlas.press("Measure");
  await expect(atlas.panel).toContainText("This did not load.");
  await atlas.press("Reload");
  await expect(page.locator("#toast")).toHaveText("The server is not answering.");

  await page.unrouteAll();
  await Promise.all([page.waitForEvent("load"), atlas.press("Reload")]);
  await atlas.shows([60, -60, "purple"]);
  await atlas.press("Measure");
  await expect(atlas.panel).toContainText("Pick two or more points");
});
