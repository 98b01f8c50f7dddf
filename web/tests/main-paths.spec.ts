// What most visits are made of. Tests with @firefox in their titles also run in Firefox.

import { expect, test } from "./support/atlas";
import { HEIGHT_M } from "./support/world";

test.skip(({ browserName }) => browserName !== "firefox", "Other tests take each of these paths in Chromium.");

test("opens on the imagery, and a click tells what is there @firefox", async ({ atlas }) => {
  await atlas.open("");
  await atlas.shows([-40, -40, "red"], [40, -20, "green"], [-40, 40, "blue"], [40, 40, "yellow"]);
  await atlas.pick(100, -120);
  await expect(atlas.panel).toContainText(`${HEIGHT_M} m`);
  await atlas.panel.getByRole("button", { name: /Photo · 2010/ }).click();
  await atlas.shows([40, 40, "purple"]);
});
