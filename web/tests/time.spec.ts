import { mkdirSync } from "node:fs";
import { expect, test } from "./support/atlas";
import { serve, terra } from "./support/terra";
import { type Colour, HOME, writeScene } from "./support/world";

test("the timeline steps through the vintages in view, and Back retraces the steps @firefox", async ({
  atlas,
  page,
}) => {
  await atlas.open();
  const stops = page.getByRole("radiogroup", { name: "Vintage" }).locator("label");
  await expect(stops).toHaveText(["2010", "2020", "Latest"]);

  await atlas.press("Older");
  await atlas.shows([-50, -50, "purple"]);
  await expect(page.locator("#credits")).not.toContainText("County");
  await atlas.press("Newer");
  await expect(page.locator("#credits")).toContainText("County");
  await expect(page).toHaveURL(/layers=photo@2020/);
  await atlas.shows([-50, -50, "red"]);

  await page.goBack();
  await expect(page.getByRole("radio", { name: "2010" })).toBeChecked();
  await atlas.shows([-50, -50, "purple"]);

  await atlas.open("#at=41,-90,12");
  await expect(page.getByRole("group", { name: "Timeline" })).toHaveText("1995");
});

test("the timeline has one step for a survey's days, and one for each flight of the same ground", async ({
  atlas,
  page,
}, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  const west = [499_400, 4_761_414, 500_000, 4_760_214];
  const east = [500_000, 4_761_414, 500_600, 4_760_214];
  const flights: [string, Colour, number[]][] = [
    ["2020-06-01", "red", west],
    ["2020-06-03", "green", east],
    ["2022-05-10", "blue", west],
    ["2022-06-14", "yellow", west],
  ];
  for (const [day, colour, corners] of flights) {
    const scene = writeScene(info.outputPath(`${colour}.tif`), [colour], "EPSG:32615", corners);
    terra(warehouse, ["load", scene, "--vintage", day]);
  }
  const server = await serve(warehouse);
  try {
    await atlas.open("", server.url);
    const stops = page.getByRole("radiogroup", { name: "Vintage" }).locator("label");
    await expect(stops).toHaveText(["2020", "2022-05-10", "2022-06-14", "Latest"]);
    await atlas.press("2020", "radio");
    await expect(page).toHaveURL(/layers=photo@2020(&|$)/);
    await atlas.shows([-40, -40, "red"], [40, -40, "green"]);
    await atlas.press("Newer");
    await atlas.shows([-40, -40, "blue"]);

    // A link to a year of repeated flights shows the last of them.
    await atlas.open("#layers=photo@2022", server.url);
    await expect(page.getByRole("radio", { name: "2022-06-14" })).toBeChecked();
    await atlas.shows([-40, -40, "yellow"]);
  } finally {
    await page.close();
    await server.stop();
  }
});

test("a swipe compares two vintages or themes, and its link brings it back @firefox", async ({ atlas, page }) => {
  await atlas.open();
  await atlas.press("Compare");
  await atlas.shows([-50, -80, "purple"], [50, -80, "green"]);
  await atlas.isAccessible();

  await atlas.drag([0, 0], [-100, 0]);
  await atlas.shows([-130, -80, "purple"], [-50, -80, "red"]);
  await page.getByRole("combobox", { name: "Left side" }).selectOption("topo");
  await expect(page).toHaveURL(/swipe=topo:0\.[1-4]/);

  await page.reload();
  await atlas.shows([-130, -80, "cream"], [-50, -80, "red"]);
  await page.getByRole("slider", { name: "Swipe divider" }).press("End");
  await atlas.shows([100, -80, "cream"]);
  await atlas.press("Compare");
  await atlas.shows([-130, -80, "red"]);
});

test("a link that is garbled or out of date still opens the map", async ({ atlas, page }) => {
  await atlas.open("#at=north,1e999&layers=gone@1900:x,,&swipe=:&pin=95,0");
  await expect(page.getByText("“gone@1900”, which is not on this server")).toBeVisible();
  await atlas.shows([-40, -40, "red"]);

  await atlas.open(`#at=${HOME},10&layers=photo@1995`);
  await expect(page.getByText("No 1995 imagery here")).toBeVisible();
  await atlas.press("2010", "radio");
  await atlas.shows([-40, -40, "purple"]);
});
