import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (program: string) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

/** Firefox asks no host for anything by itself. The tests' servers have addresses, and need no DNS. */
const OFFLINE_FIREFOX = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "app.normandy.enabled": false,
  "browser.region.update.enabled": false,
  "browser.region.network.url": "",
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

const DESKTOP = { viewport: { width: 1100, height: 720 }, colorScheme: "light" } as const;

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/support/setup.ts",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    screenshot: "only-on-failure",
    reducedMotion: "reduce",
    launchOptions: {
      // With neither, Playwright uses the Chromium that it installed itself.
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
  projects: [
    { name: "desktop", use: DESKTOP },
    {
      name: "phone",
      use: {
        viewport: { width: 376, height: 700 },
        deviceScaleFactor: 2,
        isMobile: true,
        hasTouch: true,
        colorScheme: "dark",
      },
    },
    {
      // The main paths, in a stock Firefox over WebDriver BiDi. Playwright is held at 1.64, because later ones send
      // emulation.setMediaFeaturesOverride, which Firefox 153 ESR does not know.
      name: "firefox",
      grep: /@firefox/,
      use: {
        ...DESKTOP,
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: {
          executablePath: process.env.FIREFOX ?? onPath("firefox-esr") ?? "firefox-esr",
          // BiDi does not emulate these two.
          firefoxUserPrefs: { ...OFFLINE_FIREFOX, "ui.prefersReducedMotion": 1, "ui.systemUsesDarkTheme": 0 },
          // Without this, a release build ignores the setting for its remote settings.
          env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
        },
      },
    },
  ],
});
