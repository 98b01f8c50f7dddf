// Place a scan. `?scene=` is the one to place; without it, the page lists those that are still rough.

import { MapPinCheck } from "lucide";
import { el, fill, note } from "../../core/dom";
import { count, vintage } from "../../core/format";
import { type Page, pageLink } from "../page";
import { type OwnScene, readScenes } from "../server/catalog";
import { empty, section } from "../ui/layout";
import { type Column, table } from "../ui/table";

const LISTED = 100;

export async function show(page: Page): Promise<void> {
  const id = page.query.get("scene");
  if (id === null) return showRough(page);
  const { showBench } = await import("../place/bench");
  return showBench(id, page);
}

async function showRough({ root, actions, signal }: Page): Promise<void> {
  const { scenes, total } = await readScenes({ placed: "rough", limit: LISTED }, signal);
  const [first] = scenes;
  if (!first) {
    const upload = el("a", { href: pageLink("upload") }, "Upload a scan");
    const others = el("a", { href: pageLink("scenes") }, "Scenes");
    const how = note(
      upload,
      " and point at its rough place, and it waits here. To move any other, find it in ",
      others,
      ".",
    );
    return fill(root, empty(MapPinCheck, "No scan is waiting to be placed", how));
  }
  const linkTo = (scene: OwnScene): string => pageLink("place", { scene: scene.id, n: scenes.indexOf(scene) });
  const columns: Column<OwnScene>[] = [
    { heading: "Scan", cell: (scene) => el("a", { href: linkTo(scene) }, scene.name) },
    { heading: "Theme", cell: (scene) => scene.theme },
    { heading: "Date", cell: (scene) => vintage(scene.vintage) },
  ];
  const rest = total > scenes.length && note(`These are the first ${LISTED}. “Next” goes through them all.`);
  fill(actions, el("a", { className: "button primary", href: linkTo(first) }, "Start with the first"));
  fill(root, section(`${count(total, "scan")} still rough`, table("Rough scans", columns, scenes), rest));
}
