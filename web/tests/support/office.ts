// The console as its users meet it, on a warehouse that begins empty.

import { mkdirSync } from "node:fs";
import { test as plain, expect } from "@playwright/test";
import { Atlas } from "./atlas";
import { serve, terra } from "./terra";

export class Office extends Atlas {
  warehouse = "";
  url = "";
  server!: Awaited<ReturnType<typeof serve>>;

  terra(args: string[], status = 0) {
    return terra(this.warehouse, args, status);
  }

  /** Makes a token, and waits until the server knows it. */
  async token(name: string, ...flags: string[]) {
    const token = this.terra(["token", "create", name, ...flags]).trim();
    await expect.poll(async () => (await fetch(`${this.url}api/themes?token=${token}`)).status).toBe(200);
    return token;
  }

  async start(args: string[] = []) {
    this.server = await serve(this.warehouse, args, this.url ? new URL(this.url).host : undefined);
    this.url = this.server.url;
    this.origin = new URL(this.url).origin;
  }

  /** Kills the server, and starts another at the same address. */
  async restart(args: string[] = []) {
    await this.server.stop();
    await this.start(args);
  }

  /** Follows an invitation's link. Without a token, it makes an operator's that is named "boss". */
  async signIn(token?: string | Promise<string>) {
    await this.page.goto(`${this.url}admin#token=${await (token ?? this.token("boss", "--operator"))}`);
    await this.isShown();
  }

  /** Takes a page's name, with any query. */
  override async open(page = "upload") {
    await this.page.goto(`${this.url}admin#/${page}`);
    await expect(this.page.locator("#menu [aria-current]")).toHaveAttribute("href", `#/${page.split("?")[0]}`);
    await this.isShown();
  }

  async isShown() {
    await expect(this.page.locator(".signed-in #page[aria-busy=false] h1")).toBeVisible();
  }

  /** By the menu, which a phone must open first. */
  async choose(name: string, role: "link" | "button" = "link") {
    if (this.isPhone) await this.press("Menu");
    await this.page.getByRole("navigation", { name: "Console" }).getByRole(role, { name, exact: true }).click();
  }
}

export const test = plain.extend<{ office: Office }>({
  office: async ({ page, isMobile }, use, info) => {
    const office = new Office(page, isMobile);
    mkdirSync(info.outputDir, { recursive: true });
    office.warehouse = info.outputPath("warehouse");
    office.terra(["init"]);
    await office.start();
    await use(office);
    const errors = [...office.errors];
    if (info.status !== info.expectedStatus) await page.screenshot({ path: info.outputPath("failed.png") });
    await page.close();
    await office.server.stop();
    expect(errors).toEqual([]);
  },
});

export { expect };
