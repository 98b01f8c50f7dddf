// The map as a user meets it. Every test that uses it also fails on a console error or a request to another host.

import AxeBuilder from "@axe-core/playwright";
import { test as plain, expect, type Locator, type Page } from "@playwright/test";
import { type Colour, COLOURS, HOME } from "./world";

/** Before a screenshot in Firefox, Playwright adds the style sheet `body {}`, which the page's policy refuses by this hash. */
const SCREENSHOT_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=";

export class Atlas {
  readonly requests: string[] = [];
  readonly errors: string[] = [];
  readonly map: Locator;
  readonly panel: Locator;
  /** Console errors that the test provokes on purpose. */
  expected?: RegExp;
  origin = "";

  constructor(
    readonly page: Page,
    readonly isPhone: boolean,
  ) {
    this.map = page.getByRole("application");
    this.panel = page.locator("#panel");
    page.on("pageerror", (error) => {
      if (!error.message.includes(SCREENSHOT_STYLE)) this.errors.push(String(error.stack));
    });
    page.on("dialog", (dialog) => this.errors.push(`dialog: ${dialog.message()}`));
    page.on("console", (message) => {
      if (message.type() !== "error" || this.expected?.test(message.text())) return;
      this.errors.push(`${message.text()} (${message.location().url})`);
    });
    page.on("request", (request) => {
      this.requests.push(request.url());
      if (new URL(request.url()).origin !== this.origin) this.errors.push(`outside request: ${request.url()}`);
    });
  }

  /** Opens the shared world at one metre per pixel, unless told otherwise. */
  async open(rest = `#at=${HOME},10`, base = process.env.WORLD_URL ?? "") {
    this.origin = new URL(base).origin;
    await this.page.goto(base + rest);
    if (!rest.startsWith("status")) await this.settle();
  }

  async settle() {
    await expect(this.map).toHaveAttribute("aria-busy", "false");
    await expect(this.page.locator(".still")).toHaveCount(0);
  }

  /** A place on the page, in pixels right of and below the middle of the map. */
  async spot(right: number, down: number): Promise<[number, number]> {
    const { x, y, width, height } = await this.map.evaluate((map) => map.getBoundingClientRect().toJSON());
    return [x + width / 2 + right, y + height / 2 + down];
  }

  async pick(right: number, down: number) {
    const [x, y] = await this.spot(right, down);
    await (this.isPhone ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
  }

  /** With a finger on a phone, else with the mouse. */
  async drag(from: [number, number], to: [number, number]) {
    const start = await this.spot(...from);
    const end = await this.spot(...to);
    const path = [0, 0.25, 0.5, 0.75, 1].map((t) => ({
      x: start[0] + t * (end[0] - start[0]),
      y: start[1] + t * (end[1] - start[1]),
    }));
    if (this.isPhone) {
      const device = await this.page.context().newCDPSession(this.page);
      for (const [index, point] of path.entries()) {
        await device.send("Input.dispatchTouchEvent", {
          type: index ? "touchMove" : "touchStart",
          touchPoints: [point],
        });
      }
      await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    } else {
      await this.page.mouse.move(...start);
      await this.page.mouse.down();
      await this.page.mouse.move(...end, { steps: 4 });
      await this.page.mouse.up();
    }
  }

  async press(name: string, role: "button" | "radio" | "link" | "checkbox" = "button") {
    const control = this.page.getByRole(role, { name, exact: true });
    await (this.isPhone ? control.tap() : control.click());
    // A panel's script is fetched when it is first opened.
    await expect(this.page.locator("#panel[aria-busy=true]:visible")).toHaveCount(0);
  }

  /** The colours on screen at these offsets from the middle of the map. */
  async pixels(offsets: number[][]): Promise<number[][]> {
    const [x, y] = await this.spot(0, 0);
    const png = (await this.page.screenshot({ scale: "css" })).toString("base64");
    const points = offsets.map(([right, down]) => [x + right, y + down]);
    return this.page.evaluate(
      async ({ png, points }) => {
        const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
        const canvas = new OffscreenCanvas(picture.width, picture.height);
        const context = canvas.getContext("2d", { willReadFrequently: true });
        context?.drawImage(picture, 0, 0);
        return points.map(([x, y]) => [...(context?.getImageData(x, y, 1, 1).data.slice(0, 3) ?? [])]);
      },
      { png, points },
    );
  }

  /** Waits until each offset shows its colour. */
  async shows(...wanted: [right: number, down: number, colour: Colour | number[]][]) {
    const colours = wanted.map(([, , colour]) => (typeof colour === "string" ? COLOURS[colour] : colour));
    const seen = async () =>
      (await this.pixels(wanted.map(([right, down]) => [right, down]))).map((pixel, index) =>
        pixel.every((value, band) => Math.abs(value - colours[index][band]) <= 14) ? colours[index] : pixel,
      );
    await expect.poll(seen, { intervals: [100] }).toEqual(colours);
  }

  /** The latitude, longitude and scale in the URL. */
  camera() {
    return (/at=([^&]*)/.exec(this.page.url())?.[1] ?? "").split(",").map(Number);
  }

  async isAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`)).toEqual([]);
  }
}

export const test = plain.extend<{ atlas: Atlas }>({
  atlas: async ({ page, isMobile }, use) => {
    const atlas = new Atlas(page, isMobile);
    await use(atlas);
    expect(atlas.errors).toEqual([]);
  },
});

export { expect };
