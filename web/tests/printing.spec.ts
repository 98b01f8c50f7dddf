import type { Page } from "@playwright/test";
import { type Atlas, expect, test } from "./support/atlas";
import { HOME, MARKUP } from "./support/world";

const PIXELS_IN_A_METRE = 96 / 0.0254;
/** Of the shared world's scenes. */
const SIDE_M = 1200;

async function openPrintView(atlas: Atlas, link: string) {
  await atlas.open(link);
  await atlas.press("Share");
  await atlas.press("Print view");
}

/** The width and height of each page, in points. */
async function pagesOf(page: Page, format: string) {
  const pdf = (await page.pdf({ format, preferCSSPageSize: true })).toString("latin1");
  return [...pdf.matchAll(/\/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]/g)].map(([, ...size]) => size.map(Number));
}

/** Under print's styles, the scenes' western edge is as far from their middle as the scale says. */
async function expectTrueScale(atlas: Atlas, ratio: number) {
  const edge = -Math.round((SIDE_M / 2 / ratio) * PIXELS_IN_A_METRE);
  await atlas.page.setViewportSize({ width: 1000, height: 1000 });
  await atlas.page.emulateMedia({ media: "print" });
  await atlas.shows([edge + 4, -30, "red"], [edge - 4, -30, [241, 238, 231]]);
  await atlas.page.emulateMedia({ media: null });
}

test("the print view is one page, with a title, a true round scale and the dates that show", async ({
  atlas,
  page,
}) => {
  await openPrintView(atlas, `#at=${HOME},11`);
  await expect(page.getByText(/^Photo\W+20/).filter({ visible: true })).toHaveText("Photo · 2020");
  const paper = page.getByRole("region", { name: "Printed page" });
  await expect(paper.getByRole("heading")).toContainText("Homestead, Iowa");
  await expect(paper).toContainText(/UTM zone 15N.*County.*Scale 1:7,500/);
  await page.getByRole("textbox", { name: "Title" }).fill(`Lot 7 ${MARKUP}`);
  await expect(paper.getByRole("heading")).toHaveText(`Lot 7 ${MARKUP}`);
  await atlas.isAccessible();

  await atlas.press("US", "radio");
  await page.getByRole("combobox", { name: "Scale" }).selectOption({ label: "1 in = 1,000 ft (1:12,000)" });
  await expect(paper).toContainText("Scale 1 in = 1,000 ft (1:12,000)");
  for (const format of ["A4", "Letter"]) {
    const sizes = await pagesOf(page, format);
    expect(sizes.map(([width, height]) => height > width)).toEqual([atlas.isPhone]);
  }
  await expectTrueScale(atlas, 12_000);
});

test("the browser's own Print gives one page of the view, at a true round scale", async ({ atlas, page }) => {
  await atlas.open(`#at=${HOME},12.4&grid=1`);
  const paper = page.getByRole("region", { name: "Printed page" });
  // The dates are asked for a moment after the map comes to rest.
  await expect(async () => {
    await page.evaluate(() => ["afterprint", "beforeprint"].map((name) => dispatchEvent(new Event(name))));
    expect(await page.locator("body").innerText()).toMatch(/Photo · 2020[^]*Scale 1:\d+,[05]00/);
  }).toPass({ timeout: 15_000, intervals: [300] });
  const [, ratio] = /1:([\d,]+)/.exec(await paper.innerText()) ?? [];
  await expectTrueScale(atlas, Number(ratio.replace(",", "")));
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));

  expect(await pagesOf(page, "A4")).toHaveLength(1);
  await expect(page.getByRole("search")).toBeVisible();
  await atlas.shows([-40, -30, "red"]);
});

test.describe(() => {
  test.skip(({ isMobile }) => isMobile, "The layout does not matter here.");

  test("a page names no layer that is hidden, and each side's own dates", async ({ atlas, page }) => {
    await openPrintView(atlas, `#at=${HOME},10&layers=photo,topo,relief:0.3&swipe=photo@2010:0.5&contours=auto`);
    const paper = page.getByRole("region", { name: "Printed page" });
    await expect(paper).toContainText("Left: Photo · 2010. Right: Topo · 1980; Relief · Undated.");
    await expect(paper).not.toContainText("County");
    await expect(paper.getByRole("region", { name: "Legend" })).toContainText("contours");
  });

  test("Back closes the print view, and returns to the view as it was", async ({ atlas, page }) => {
    await openPrintView(atlas, `#at=${HOME},10&layers=photo@2010`);
    await expect(page.getByRole("search")).toBeHidden();
    await atlas.drag([0, 0], [80, 0]);
    await atlas.settle();
    await page.goBack();
    await expect(page.getByRole("search")).toBeVisible();
    expect(atlas.camera()).toEqual([43, -93, 10]);

    await atlas.press("Print view");
    await page.evaluate(() => (window.print = () => (document.title = "Printed")));
    await atlas.press("Print");
    await expect(page).toHaveTitle("Printed");
    await atlas.press("Close");
    await expect(page.getByRole("search")).toBeVisible();
  });
});
