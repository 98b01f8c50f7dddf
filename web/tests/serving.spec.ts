import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, test } from "./support/atlas";
import { serve, terra } from "./support/terra";
import { HOME, writeScene } from "./support/world";

test("an empty warehouse says how to load, shows a load at once, and tells of an outage", async ({
  atlas,
  page,
}, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  terra(warehouse, ["init"]);
  let server = await serve(warehouse);
  try {
    await atlas.open("", server.url);
    await expect(page.getByRole("link", { name: "Open the console" })).toBeVisible();
    await atlas.isAccessible();

    terra(warehouse, ["load", writeScene(info.outputPath("scene.tif"), ["red", "green", "blue", "yellow"])]);
    await atlas.shows([-40, -40, "red"], [40, -40, "green"], [-40, 40, "blue"], [40, 40, "yellow"]);

    atlas.expected = /net::ERR_/;
    await server.stop();
    await expect(page.getByRole("alert")).toContainText("The server is not answering");
    rmSync(join(warehouse, "mirror-2"), { recursive: true });
    server = await serve(warehouse, [], new URL(server.url).host);
    await expect(page.getByRole("alert")).toBeEmpty();

    await atlas.press("Status", "link");
    await expect(page.getByText("Needs attention")).toBeVisible();
    await page.goto(server.operatorUrl);
    await expect(page.getByText("Healthy")).toHaveCount(2);
  } finally {
    await page.close();
    await server.stop();
  }
});

test("the status page shows mirrors, the scrub, sizes and rejects", async ({ atlas, page }) => {
  await atlas.open(`status?token=${process.env.OPERATOR_TOKEN}`);
  await expect(page.getByText("All is well")).toBeVisible();
  await expect(page.getByText("Healthy")).toHaveCount(3);
  await expect(page.getByText("On the same disk as mirror 2 and 3")).toBeVisible();
  await expect(page.getByRole("region", { name: "Scrub" })).toContainText("check");
  await expect(page.getByRole("row", { name: /^photo photo 3 [\d,]+ [\d.]+ [kM]B$/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Loads" })).toContainText(/1 rejected.*broken\.tif/);
  await expect(page.getByRole("region", { name: "Loads" })).toContainText("topo · sheet.tif");
  await atlas.isAccessible();
});

test("works under a path prefix, and passes its token on", async ({ atlas, page }) => {
  const proxy = createServer((incoming, outgoing) => {
    const [, path] = /^\/gis\/terra\/(.*)/.exec(incoming.url ?? "") ?? [];
    if (path === undefined) return void outgoing.writeHead(404).end();
    request(process.env.WORLD_URL + path, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers)),
    ).end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const base = `http://127.0.0.1:${(proxy.address() as { port: number }).port}/gis/terra/`;
  const token = `?token=${process.env.CLIENT_TOKEN}`;
  try {
    await atlas.open(`#at=${HOME},10`, base);
    await expect(page.getByRole("radiogroup", { name: "Theme" }).locator("label")).toHaveText([
      "Photo",
      "Relief",
      "Topo",
    ]);

    await atlas.open(`${token}#at=${HOME},10&layers=client`, base);
    await atlas.shows([-40, -40, "pink"]);
    await atlas.press("Share");
    await atlas.isAccessible();
    const offered = await atlas.panel.locator("code").allTextContents();
    expect(offered).toContain(`${base}xyz/client/{z}/{x}/{y}${token}`);
    const isEmbedCode = (text: string) => text.startsWith("<iframe");
    expect(offered.filter(isEmbedCode)).toEqual([expect.stringContaining(`src="${base}?embed#at=`)]);
    for (const url of offered.filter((text) => !isEmbedCode(text))) {
      expect(url).toContain(token);
      const response = await page.request.get(url.replace("{z}/{x}/{y}", "0/0/0?empty=204&").replace("&?", "&"));
      expect(response.ok(), url).toBe(true);
    }

    await atlas.press("Status", "link");
    await expect(page.getByRole("rowheader", { name: "client" })).toBeVisible();
    await atlas.press("Map", "link");
    await expect(page).toHaveURL(new RegExp(`^${base}\\${token}#at=`));
  } finally {
    await page.close();
    proxy.close().closeAllConnections();
  }
});

test("a theme's title shows as text, and an expired link says so", async ({ atlas, page }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const warehouse = info.outputPath("warehouse");
  terra(warehouse, ["load", writeScene(info.outputPath("county.tif"), ["red"])]);
  terra(warehouse, ["load", writeScene(info.outputPath("ortho.tif"), ["pink"]), "--project", "acme", "--private"]);
  const link = (name: string, expires: string) =>
    `?token=${terra(warehouse, ["token", "create", name, "--project", "acme", "--expires", expires]).trim()}`;
  const lasting = link("client", "30d");
  const brief = link("visitor", "1s");
  const server = await serve(warehouse);
  try {
    await atlas.open(lasting, server.url);
    terra(warehouse, ["theme", "acme-ortho", "--title", "Acme <b>quarry</b>"]);
    await expect(page.getByRole("radio", { name: "Acme <b>quarry</b>" })).toBeChecked();

    atlas.expected = /401/;
    await expect.poll(async () => (await fetch(`${server.url}api/themes${brief}`)).status).toBe(401);
    await page.goto(server.url + brief);
    await expect(page.getByText("ask for a new link")).toBeVisible();
  } finally {
    await page.close();
    await server.stop();
  }
});
