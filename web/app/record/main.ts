// A scene's record page: its picture, what is known of it, its rights, and how to cite and fetch it.

import "../styles/base.css";
import "../styles/controls.css";
import "../styles/brand.css";
import "../styles/page.css";
import "../styles/record.css";

import { Download, Map as MapIcon } from "lucide";
import { centerOf } from "../core/bounds";
import { letterhead, showInTab } from "../core/brand";
import { copyable } from "../core/copyable";
import { type Child, div, el, fill, icon, note, part } from "../core/dom";
import * as format from "../core/format";
import type { SceneRecord, Site } from "../core/replies";
import { alone, askRecord, boundsOf, dateOf, HOW_PLACED, ONLY_STORED_PART, previewUrl } from "../core/scene";
import { ask, messageOf, NotFoundError, url } from "../core/server";
import { readSite } from "../core/site";
import { citation, isAboutRights, permanentLink, rights } from "./citation";

const PREVIEW_PIXELS = 1200;
/** Within the limit of a cutout. */
const DOWNLOAD_PIXELS = 4000;
const NO_SUCH_SCENE = "There is no such scene here. It may have been withdrawn, or need a link with a token.";

type Fact = [name: string, value: string | null];

const section = (title: string, ...children: Child[]): HTMLElement =>
  el("section", {}, el("h2", {}, title), ...children);

function factList(facts: Fact[]): HTMLElement {
  const known = facts.filter(([, value]) => value !== null);
  return el("dl", {}, ...known.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

function facts(scene: SceneRecord, collection: string): Fact[] {
  const { resolution_m, crs, attribution, fields, placed } = scene.properties;
  const [lon, lat] = centerOf(boundsOf(scene));
  const supplied = Object.entries(fields).filter(([name]) => !isAboutRights(name));
  return [
    ["Date", dateOf(scene)],
    ["Theme", collection],
    ...supplied.map(([name, value]): Fact => [format.fieldName(name), value]),
    ["Credit", attribution],
    ["Placed", HOW_PLACED[placed]],
    ["Centre", `${lat.toFixed(5)}, ${lon.toFixed(5)}`],
    ["Resolution", `${format.resolution(resolution_m)} per pixel`],
    ["Coordinate system", crs],
  ];
}

const downloadLink = (label: string, href: string, download: string): HTMLElement =>
  el("a", { className: "button", href, download }, icon(Download), label);

function downloads(scene: SceneRecord): HTMLElement {
  const stem = scene.properties.name.replace(/\.\w+$/, "");
  const placed = downloadLink("GeoTIFF, as placed", previewUrl(scene, DOWNLOAD_PIXELS, "tif"), `${stem}-placed.tif`);
  const originals = (scene.original ?? []).map(({ name, href, bytes }, index) =>
    downloadLink(format.facts(index === 0 && "Original", name, format.bytes(bytes)), href, name),
  );
  return section(
    "Download",
    div("downloads", ...originals, placed),
    note(`The GeoTIFF is reduced if it would be over ${format.number(DOWNLOAD_PIXELS)} pixels across.`),
  );
}

/** Under the site's own name, the page has no need of Terra's mark. */
function showSite(site: Site): void {
  showInTab(site);
  const head = letterhead(site);
  if (!head) return;
  document.querySelector("header img")?.remove();
  document.querySelector("header")?.prepend(head);
}

function show(scene: SceneRecord, collection: string, site: Site): void {
  const { name } = scene.properties;
  document.title = format.facts(name, site.title);
  fill(part("name"), name);
  const onMap = `${url("")}#layers=${alone(scene)}`;
  fill(part("back"), el("a", { className: "button primary", href: onMap }, icon(MapIcon), "Show on the map"));
  const terms = rights(scene).map((text) => el("p", {}, text));
  fill(
    part("record"),
    el(
      "figure",
      {},
      el("img", { src: previewUrl(scene, PREVIEW_PIXELS), alt: `${name}, with north up` }),
      !scene.whole && el("figcaption", { className: "note" }, ONLY_STORED_PART),
    ),
    section("About", factList(facts(scene, collection))),
    section("Rights", ...(terms.length > 0 ? terms : [note("None are recorded. Ask its owner before you reuse it.")])),
    section(
      "Cite",
      div(
        "stacked",
        copyable("Citation", citation(scene, collection)),
        copyable("Permanent link", permanentLink(scene)),
      ),
    ),
    downloads(scene),
  );
}

async function start(): Promise<void> {
  const id = new URLSearchParams(location.search).get("id") ?? "";
  const [scene, { themes }, site] = await Promise.all([askRecord(id), ask("themes"), readSite()]);
  showSite(site);
  const theme = themes.find(({ name }) => name === scene.properties.theme);
  show(scene, theme?.title ?? scene.properties.theme, site);
}

start().catch((error: unknown) => {
  const text = error instanceof NotFoundError ? NO_SUCH_SCENE : format.capitalised(messageOf(error));
  fill(part("back"), el("a", { className: "button", href: url("") }, icon(MapIcon), "Map"));
  fill(part("record"), el("p", { role: "alert" }, text));
});
