import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "./support/atlas";
import { gdal, serve, terra } from "./support/terra";
import { COLOURS, HOME } from "./support/world";

test.describe(() => {
  test.skip(({ isMobile }) => isMobile, "The layout does not matter here.");

  test("Play shows a date only once all of it has come, and is one step for Back", async ({ atlas, page }) => {
    await page.emulateMedia({ reducedMotion: "no-preference" });
    await atlas.open();
    const entries = () => page.evaluate(() => history.length);
    const before = await entries();

    // One tile of the second date fails, and is asked for again after longer than a date is shown.
    atlas.expected = /net::ERR_/;
    const tile = "**/tiles/photo@2020/10/15N/2499/23804?*";
    await page.route(tile, (route) => route.abort());
    await page.getByRole("button", { name: "Play" }).press("Enter");
    await page.waitForEvent("requestfailed", (request) => request.url().includes("2499/23804"));
    await page.waitForRequest(tile);
    await expect(page.getByRole("radio", { name: "2010" })).toBeChecked({ timeout: 1 });
    await atlas.shows([-50, -50, "purple"], [50, -50, "purple"]);

    await page.unrouteAll();
    await expect(page.getByRole("radio", { name: "2020" })).toBeChecked();
    await expect(page.getByRole("radio", { name: "2010" })).toBeChecked();
    await page.keyboard.press("Space");
    await expect(page.getByRole("button", { name: "Play" })).toBeFocused();
    await expect(page).toHaveURL(/photo@20/);
    expect(await entries()).toBe(before + 1);
  });

  test("with reduced motion the dates play once", async ({ atlas, page }) => {
    await atlas.open();
    await atlas.press("Play");
    await expect(page).toHaveURL(/photo@2020/);
    await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  });

  test("an animation has each date's picture, date and credit, and can be cancelled", async ({ atlas, page }) => {
    await atlas.open();
    await page.route("**/wms?*", () => undefined, { times: 1 });
    await Promise.all([page.waitForRequest("**/wms?*"), atlas.press("Save animation")]);
    await atlas.press("Cancel");
    await expect(page.getByRole("progressbar")).toBeHidden();

    const written = await page.evaluateHandle(() => {
      const texts: string[] = [];
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (...details) {
        texts.push(details[0]);
        fillText.apply(this, details);
      };
      return texts;
    });
    const [download] = await Promise.all([page.waitForEvent("download"), atlas.press("Save animation")]);
    expect(download.suggestedFilename()).toBe("photo-2010-to-2020.gif");
    expect((await written.jsonValue()).join("|")).toMatch(
      /2010\|Photo · [^|]*Homestead[^|]*\|2020\|Photo[^|]*\|County/,
    );

    const colours = await page.evaluate(
      async (bytes) => {
        const decoder = new ImageDecoder({ type: "image/gif", data: Uint8Array.from(bytes) });
        await decoder.tracks.ready;
        await decoder.completed;
        const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        const colours = [];
        for (let frameIndex = 0; frameIndex < (decoder.tracks.selectedTrack?.frameCount ?? 0); frameIndex++) {
          context?.drawImage((await decoder.decode({ frameIndex })).image, -200, -200);
          colours.push(...(context?.getImageData(0, 0, 1, 1).data.slice(0, 3) ?? []));
        }
        return colours;
      },
      [...readFileSync(await download.path())],
    );
    expect(colours).toEqual([...COLOURS.purple, ...COLOURS.red].map((value) => expect.closeTo(value, -1)));
  });
});

test("sixty dates are all within reach, and a drag through them is one step for Back", async ({
  atlas,
  page,
}, info) => {
  const folder = info.outputPath("flights");
  mkdirSync(folder, { recursive: true });
  const first = info.outputPath("flight.tif");
  const place = ["-a_srs", "EPSG:32615", "-a_ullr", 499_800, 4_761_000, 500_200, 4_760_600];
  gdal("gdal_create", ["-outsize", 50, 50, "-bands", 3, "-burn", 120, ...place, first]);
  const bytes = readFileSync(first);
  for (let month = 0; month < 60; month++) {
    // Equal files would be loaded once.
    bytes[bytes.length - 1] = 60 + month;
    const day = new Date(Date.UTC(2015, month, 15)).toISOString().slice(0, 10);
    writeFileSync(`${folder}/ortho_${day}.tif`, bytes);
  }
  terra(info.outputPath("warehouse"), ["load", folder]);
  const server = await serve(info.outputPath("warehouse"));
  try {
    await atlas.open(`#at=${HOME},11&layers=photo@2015-01-15`, server.url);
    const slider = page.getByRole("slider", { name: "Date" });
    for (const name of ["Play", "Older", "Newer", "Compare"]) {
      await expect(page.getByRole("button", { name })).toBeInViewport({ ratio: 1 });
    }
    await atlas.isAccessible();

    const [middleX, middleY] = await atlas.spot(0, 0);
    const { x, y, width, height } = await slider.evaluate((input) => input.getBoundingClientRect().toJSON());
    const down = y + height / 2 - middleY;
    await atlas.drag([x + 8 - middleX, down], [x + width / 2 - middleX, down]);
    await expect(page).toHaveURL(/photo@2017-0[678]-15/);
    await page.goBack();
    await expect(slider).toHaveAttribute("aria-valuetext", "2015-01-15");

    await page.getByRole("combobox", { name: "Vintage" }).selectOption("photo@2019-03-15");
    await slider.press("ArrowRight");
    await expect(page).toHaveURL(/photo@2019-04-15/);
  } finally {
    await page.close();
    await server.stop();
  }
});
