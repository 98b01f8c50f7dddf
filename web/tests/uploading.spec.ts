import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { openLine } from "./support/line";
import { expect, test } from "./support/office";
import { gdal, serve } from "./support/terra";
import { MARKUP, writeScene } from "./support/world";

const WITHOUT_SYSTEM = [`${MARKUP} 2020-06-01`, "east 2020-06-01"];

function flightFolder(parent: string) {
  const folder = join(parent, "Acme Quarry");
  mkdirSync(folder, { recursive: true });
  const ortho = writeScene(join(folder, "ortho_2020-06-01.tif"), ["red", "green", "blue", "yellow"]);
  rmSync(`${ortho}.ppm`);
  return { folder, ortho };
}

const chooseFolder = (page: Page, folder: string) => page.locator("input[name=folder]").setInputFiles(folder);

test("a flight goes from a folder to a client's link, and two files share one answer", async ({
  office,
  page,
}, info) => {
  const { folder } = flightFolder(info.outputDir);
  for (const [index, name] of WITHOUT_SYSTEM.entries()) {
    const scene = writeScene(info.outputPath("tile.tif"), [index ? "teal" : "pink"]);
    gdal("gdal_translate", [
      "-outsize",
      300,
      300,
      "--config",
      "GDAL_PAM_ENABLED",
      "NO",
      scene,
      join(folder, `${name}.png`),
    ]);
    writeFileSync(join(folder, `${name}.pgw`), `1 0 0 -1 ${501_000 + 400 * index} 4761000`);
  }
  await office.signIn();
  await office.open("upload");
  await office.isAccessible();
  await chooseFolder(page, folder);

  const question = page.getByRole("listitem").filter({ hasText: "Which coordinate system is it in?" });
  await expect(question).toContainText(`${MARKUP} 2020-06-01.png`);
  await expect(page.getByLabel("Client or project")).toHaveValue("acme-quarry");
  const card = page.getByRole("listitem").filter({ hasText: "ortho_2020-06-01.tif" });
  await expect(card).toContainText("Date: 2020-06-01, from its name");
  await expect(card).toContainText("Private");
  await office.map.scrollIntoViewIfNeeded();
  await office.shows([-40, -40, "red"], [40, -40, "green"], [-40, 40, "blue"], [40, 40, "yellow"]);
  await office.isAccessible();
  expect(JSON.parse(office.terra(["scenes", "--json"])).scenes).toEqual([]);

  office.expected = /status of 400/;
  await question.getByLabel("Coordinate system").fill("the usual");
  await office.press("Answer");
  await expect(question.getByRole("alert")).toBeVisible();
  await question.getByLabel("Coordinate system").fill("EPSG:32615");
  await office.press("Answer");
  await expect(page.getByRole("heading", { name: "3 scenes ready" })).toBeVisible();
  await page.reload();
  await office.press("Publish 3 scenes");

  await expect(page.getByRole("heading", { name: "Acme Quarry is published" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Open in the map" })).toHaveAttribute(
    "href",
    /#at=4[23]\.\d+,-9[23]\.\d+&layers=acme-quarry-ortho@2020-06-01$/,
  );
  await office.isAccessible();
  await page.getByLabel("Who it is for").fill("Acme Ltd");
  await office.press("Make link");
  const link = new URL((await page.getByRole("dialog").locator("code").first().textContent()) ?? "");
  await office.press("Done");
  const themesSeen = async (search: string) =>
    (await (await fetch(`${office.url}api/themes${search}`)).json()).themes.map(({ name }) => name);
  await expect.poll(() => themesSeen(link.search)).toEqual(["acme-quarry-ortho"]);
  expect(await themesSeen("")).toEqual([]);

  await office.choose("Jobs");
  const job = page.getByRole("list", { name: "Jobs" }).getByRole("listitem").first();
  await job.getByText("Results").click();
  await expect(job).toContainText("3 scenes added to acme-quarry-ortho, 2020-06-01");
  await expect(job).toContainText("terra load");
  await office.isAccessible();
});

test("an upload goes on after a cut network, a restart and two reloads, and keeps the very file", async ({
  office,
  page,
}, info) => {
  test.skip(office.isPhone, "the layout plays no part");
  const { folder, ortho } = flightFolder(info.outputDir);
  office.expected = /ERR_(INTERNET_DISCONNECTED|CONNECTION|EMPTY_RESPONSE)|status of 40[49]|status of 423/;
  const offsets: number[] = [];
  page.on(
    "request",
    (request) => request.method() === "PATCH" && offsets.push(Number(request.headers()["upload-offset"])),
  );
  const token = await office.token("pilot", "--uploader", "--project", "acme");
  const direct = office.url;
  const line = await openLine(direct);
  Object.assign(office, { url: line.url, origin: new URL(line.url).origin });
  await office.signIn(token);
  await office.open("upload");

  const goesOn = async () => {
    line.allowedBytes = 600_000;
    await expect.poll(() => line.allowedBytes, { intervals: [100] }).toBeLessThanOrEqual(0);
  };
  const reload = async () => {
    // A line that is holding an upload does not notice that its browser has gone.
    line.cut();
    line.isCut = false;
    await page.reload();
  };
  await chooseFolder(page, folder);
  await goesOn();

  line.cut();
  await expect(page.getByText("The connection is lost")).toBeVisible();
  line.isCut = false;
  await goesOn();
  await office.server.stop();
  office.server = await serve(office.warehouse, [], new URL(direct).host);
  await goesOn();

  // The browser has a copy of so small an upload, and needs no help.
  await reload();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await goesOn();

  await page.evaluate(
    () =>
      new Promise((done) => {
        const opening = indexedDB.open("terra-uploads");
        opening.onsuccess = () =>
          (opening.result.transaction("copies", "readwrite").objectStore("copies").clear().onsuccess = done);
      }),
  );
  await reload();
  await expect(page.getByText("Choose the same folder or files again")).toBeVisible();
  await office.isAccessible();
  line.allowedBytes = Infinity;
  await page.locator("input[name=files]").setInputFiles(ortho);
  await office.press("Publish 1 scene");
  await expect(page.getByRole("heading", { name: "is published" })).toBeVisible();

  line.close();
  expect(offsets.at(-1)).toBeGreaterThan(1_000_000);
  expect(offsets.filter((offset) => offset === 0)).toHaveLength(1);
  office.terra(["originals", "acme-ortho", "--to", info.outputPath("restored")]);
  expect(readFileSync(info.outputPath("restored", "ortho_2020-06-01.tif")).equals(readFileSync(ortho))).toBe(true);
});

test("a review takes a zip's own table, a corrected guess, a missing sidecar and a removal", async ({
  office,
  page,
}, info) => {
  test.skip(office.isPhone, "the layout plays no part");
  const { folder, ortho } = flightFolder(info.outputDir);
  writeFileSync(join(folder, "index.csv"), "file;credit\northo_2020-06-01.tif;County Library\n");
  gdal("python", ["-m", "zipfile", "-c", info.outputPath("county.zip"), ortho, join(folder, "index.csv")]);
  const tile = writeScene(info.outputPath("tile.tif"), ["teal"]);
  gdal("gdal_translate", [
    "-outsize",
    1100,
    1100,
    "--config",
    "GDAL_PAM_ENABLED",
    "NO",
    tile,
    info.outputPath("east_2018.png"),
  ]);
  writeFileSync(info.outputPath("east_2018.pgw"), "1 0 0 -1 502000 4761000");
  writeFileSync(info.outputPath("east_2018.prj"), "EPSG:32615");
  writeFileSync(info.outputPath("broken.tif"), "II*\0");
  await office.signIn();
  await office.open("upload");
  const first = ["county.zip", "east_2018.png", "east_2018.pgw", "broken.tif"];
  await page.locator("input[name=files]").setInputFiles(first.map((name) => info.outputPath(name)));

  await office.press("Everyone", "radio");
  await expect(page.getByText("Everyone will see it")).toBeVisible();
  await office.press("Correct ortho_2020-06-01.tif");
  await page.getByRole("dialog").getByLabel("Date").fill("14 July 1999");
  await office.press("Correct it");
  await expect(page.getByRole("list", { name: "Scenes" })).toContainText("1999-07-14");

  await office.press("Add files");
  await page.locator("input[name=files]").setInputFiles(info.outputPath("east_2018.prj"));
  await expect(page.getByRole("heading", { name: "1 file needs you" })).toBeVisible();
  await office.press("Remove from the upload");
  await office.press("Remove");
  await expect(page.getByText(/^Everyone will see it · about/)).toBeVisible();
  await office.press("Publish 2 scenes");

  await expect(page.getByRole("heading", { name: "is published" })).toBeVisible();
  const { scenes } = JSON.parse(office.terra(["scenes", "--json"]));
  expect(scenes).toMatchObject([
    { name: "ortho_2020-06-01.tif", vintage: "1999-07-14", credit: "County Library", private: false },
    { name: "east_2018.png", vintage: "2018", private: false },
  ]);
});
