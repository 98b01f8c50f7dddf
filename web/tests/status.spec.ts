import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TestInfo } from "@playwright/test";
import { type Atlas, expect, test } from "./support/atlas";
import { serve, terra } from "./support/terra";
import { writeScene } from "./support/world";

/** A server of one scene, with the page open at its operator's link. */
async function openAsOperator(atlas: Atlas, info: TestInfo) {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  terra(warehouse, ["load", writeScene(info.outputPath("scene.tif"), ["red", "green", "blue", "yellow"])]);
  const server = await serve(warehouse, ["--cache", "0"]);
  await atlas.open(server.operatorUrl.slice(server.url.length), server.url);
  return { warehouse, server };
}

test("the operator's link survives a visit to the map, and says when it has expired", async ({ atlas, page }, info) => {
  const opened = await openAsOperator(atlas, info);
  let server = opened.server;
  try {
    await expect(page.getByText("Healthy")).toHaveCount(3);
    await atlas.press("Map", "link");
    await atlas.settle();
    expect(page.url()).not.toContain("token");
    await atlas.press("Status", "link");
    await expect(page.getByText("Healthy")).toHaveCount(3);

    atlas.expected = /net::ERR_|401/;
    await server.stop();
    server = await serve(opened.warehouse, [], new URL(server.url).host);
    await expect(page.getByText("token is no longer valid")).toBeVisible();
    await expect(page.getByText("All is well")).toBeVisible();
    await expect(page.getByRole("region", { name: "Mirrors" })).toHaveCount(0);
    await atlas.isAccessible();
  } finally {
    await page.close();
    await server.stop();
  }
});

test("the status page notices a paused server, and the loss of every mirror", async ({ atlas, page }, info) => {
  const { warehouse, server } = await openAsOperator(atlas, info);
  try {
    await expect(page.getByText("All is well")).toBeVisible();
    server.process.kill("SIGSTOP");
    await expect(page.getByRole("status")).toHaveText("The server is not answering.");
    await expect(page.getByText("Healthy")).toHaveCount(0);
    await atlas.isAccessible();
    server.process.kill("SIGCONT");
    await expect(page.getByText("All is well")).toBeVisible();

    for (const mirror of ["mirror-1", "mirror-2", "mirror-3"]) {
      renameSync(join(warehouse, mirror), info.outputPath(mirror));
    }
    await expect(page.getByRole("status")).toHaveText("Cannot serve imagery");
    await expect(page.getByText("missing", { exact: true })).toHaveCount(3);
  } finally {
    await page.close();
    await server.stop();
  }
});

test("the status page counts what a scrub repaired", async ({ atlas, page }, info) => {
  const { warehouse, server } = await openAsOperator(atlas, info);
  try {
    rmSync(join(warehouse, "mirror-2/segments"), { recursive: true });
    terra(warehouse, ["scrub"]);
    const second = page.getByRole("listitem").filter({ has: page.getByText("Mirror 2", { exact: true }) });
    await expect(second).toContainText(/[1-9]\d* files repaired/);
  } finally {
    await page.close();
    await server.stop();
  }
});
