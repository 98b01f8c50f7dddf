// The pin, the layers and the camera belong to the view and its link, whatever the panels and the search do.

import { mkdirSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/atlas";
import { serve, terra } from "./support/terra";
import { HOME } from "./support/world";

const searchBox = (page: Page) => page.getByRole("combobox", { name: /Search/ });

async function find(page: Page, text: string) {
  await searchBox(page).fill(text);
  await searchBox(page).press("Enter");
}

async function expectPinInSight(page: Page) {
  const isUncovered = () =>
    page.locator(".pin").evaluate((pin) => {
      const { x, y, width, height } = pin.getBoundingClientRect();
      return width > 0 && !!document.elementFromPoint(x + width / 2, y + height)?.closest("#map");
    });
  await expect.poll(isUncovered).toBe(true);
}

test("the pin and its name outlast other panels and a reload, and stay in sight", async ({ atlas, page }) => {
  await atlas.open();
  await find(page, "homestead");
  await expect(page).toHaveURL(/pin=43.003,-92.996/);
  for (const name of ["Share", "Layers", "Places"]) {
    await atlas.press(name);
    await expect(atlas.panel.getByRole("heading", { name, exact: true })).toBeVisible();
    await expectPinInSight(page);
  }
  await expect(page).toHaveURL(/pin=43.003,-92.996&place=Homestead,%20Iowa/);

  await atlas.open("#at=43.003,-92.996,11&pin=43.003,-92.996&place=The%20%3Cb%3Efarm");
  await page.reload();
  await expect(atlas.panel.getByText("The <b>farm")).toBeVisible();
  await expect(atlas.panel).toContainText("Photo · 2020");
  await expectPinInSight(page);

  await page.keyboard.press("Escape");
  await expect(atlas.panel).toBeHidden();
  await expectPinInSight(page);
  await page.keyboard.press("Escape");
  await expect(page).not.toHaveURL(/pin=|place=/);
});

test.describe("at any size", () => {
  test.skip(({ isMobile }) => isMobile, "The layout does not matter here.");

  test("a click goes to the nearest dot", async ({ atlas }) => {
    // The dot of the imagery at home is 14 pixels away.
    await atlas.open("#at=41,-90,24.55");
    await atlas.shows([0, 0, [228, 87, 46]]);
    await atlas.pick(0, 0);
    await atlas.shows([0, -60, "teal"]);
  });

  test("a search leads to a vintage and a scale that show the place", async ({ atlas, page }) => {
    await atlas.open(`#at=${HOME},10&layers=photo@2010`);
    await find(page, "41N 90W");
    await expect(page).toHaveURL(/,12&layers=photo@1995/);
    await atlas.shows([100, -100, "teal"]);
  });

  test("coordinates are found with hyphens, with no band, and with thousands marked", async ({ atlas, page }) => {
    await atlas.open();
    for (const text of ["40-46-38.6N 111-53-17.5W", "12 425050 4514425", "12T 425,050 4,514,425"]) {
      await searchBox(page).fill("");
      await expect(page.getByRole("option")).toHaveCount(0);
      await searchBox(page).fill(text);
      await expect(page.getByRole("option").first(), text).toContainText(/40\.777\d\d° N, 111\.888\d\d° W/);
    }
  });

  test("the card of what is shown already leaves the stack of layers alone", async ({ atlas, page }) => {
    await atlas.open(`#at=${HOME},10&layers=photo@2020,topo@1980:0.4&pin=${HOME}`);
    await atlas.panel.getByRole("button", { name: /Topo · 1980/ }).click();
    await atlas.press("Places");
    await atlas.panel.getByRole("button", { name: /Topo · 1980 · 1 scene/ }).click();
    await expect.poll(() => atlas.camera()[2]).not.toBe(10);
    await expect(page).toHaveURL(/layers=photo@2020,topo@1980:0.4/);
  });

  test("switching to a stacked theme keeps both layers", async ({ atlas, page }) => {
    await atlas.open(`#at=${HOME},10&layers=photo@2020,topo:0.4`);
    await atlas.press("Topo", "radio");
    await expect(page).toHaveURL(/layers=topo,photo@2020:0.4/);
    await atlas.press("Photo", "radio");
    await expect(page).toHaveURL(/layers=photo@2020,topo:0.4/);
  });

  test("a second search is typed over the first", async ({ atlas, page }) => {
    await atlas.open();
    await find(page, "homestead");
    await expect(atlas.panel).toContainText("Homestead, Iowa");
    await page.keyboard.press("/");
    await page.keyboard.type("rockf");
    await expect(searchBox(page)).toHaveValue("rockf");
  });

  test("after a search, the arrows pan and = zooms", async ({ atlas, page }) => {
    await atlas.open();
    await find(page, "homestead");
    await expect(page).toHaveURL(/pin=/);
    const [lat, , scale] = atlas.camera();
    await page.keyboard.press("ArrowUp");
    await expect.poll(() => atlas.camera()[0]).toBeGreaterThan(lat);
    await page.keyboard.press("=");
    await expect.poll(() => atlas.camera()[2]).toBeLessThan(scale - 0.5);
  });

  for (const link of ["at=41,-90", "pin=41,-90", "line=41,-90.01;41,-89.99"]) {
    test(`the link #${link} shows that ground`, async ({ atlas }) => {
      await atlas.open(`#${link}`);
      await atlas.shows([100, -100, "teal"]);
    });
  }

  test("coverage outlines can be turned off, in the link too", async ({ atlas, page }) => {
    // Photo is outlined here, since it is not on show. Its western edge runs through the middle.
    await atlas.open("#at=41,-90.03,12&layers=topo");
    const around = Array.from({ length: 100 }, (_, index) => [(index % 10) - 5, Math.floor(index / 10)]);
    const hasOutline = async () => (await atlas.pixels(around)).some(([red, , blue]) => red - blue > 40);
    await expect.poll(hasOutline).toBe(true);
    await atlas.press("Layers");
    await atlas.press("Coverage outlines", "checkbox");
    await expect(page).toHaveURL(/outlines=0/);
    await expect.poll(hasOutline).toBe(false);
  });

  test("nothing covers the welcome card on a screen 320 pixels wide", async ({ atlas, page }, info) => {
    mkdirSync(info.outputDir, { recursive: true });
    terra(info.outputPath("warehouse"), ["init"]);
    const server = await serve(info.outputPath("warehouse"));
    try {
      await page.setViewportSize({ width: 320, height: 568 });
      await atlas.open("", server.url);
      await expect(page.locator("#welcome")).toBeInViewport({ ratio: 1 });
      const overlapping = await page.locator("#welcome").evaluate((card) => {
        const { left, right, top, bottom } = card.getBoundingClientRect();
        const controls = [...document.querySelectorAll("button, input")].filter((control) => !card.contains(control));
        return controls.flatMap((control) => {
          const box = control.getBoundingClientRect();
          return box.left < right && box.right > left && box.top < bottom && box.bottom > top
            ? [control.ariaLabel]
            : [];
        });
      });
      expect(overlapping).toEqual([]);
    } finally {
      await page.close();
      await server.stop();
    }
  });
});
