// Asks roughly where a scan is. It lies under the middle of a map, which is moved beneath it.

import { cosLatitude } from "../../core/bounds";
import { div, el, note } from "../../core/dom";
import { count } from "../../core/format";
import { complain } from "../../core/toast";
import { typedNumber } from "../../core/typed-number";
import { addCaption } from "../map/caption";
import { addSearch } from "../map/search";
import { SmallMap } from "../map/small-map";
import { fileName, type ReviewedFile } from "../server/reports";
import { dialog } from "../ui/dialog";
import { field, form, input } from "../ui/form";
import type { Desk } from "./desk";

/** A click from farther out than this many metres to a pixel also zooms in, and is no answer yet. */
const COARSEST_POINTING_M = 300;
const ZOOM_STEP = 3;
/** Until a width is typed, the picture takes this share of the map's shorter side, so that zooming sizes it. */
const SHARE_OF_MAP = 0.65;

/** The next scan is most likely near the last, and like it. */
let last: { center: number[] | undefined; resolution: number | undefined; imagery: string } | undefined;

export function askRoughPlace(scans: [ReviewedFile, ...ReviewedFile[]], desk: Desk): void {
  const [first] = scans;
  const map = new SmallMap("Map. Put its middle on the middle of the scan.");
  const view = map.map.getView();
  const picture =
    first.thumbnail === null
      ? div("rough-picture")
      : el("img", { className: "rough-picture", src: desk.thumbnailUrl(first.thumbnail), alt: "" });
  map.surface.after(picture, div("crosshair"));
  addSearch(map);
  addCaption(map);
  lookNear(map, desk);

  const width = input("width", { inputMode: "decimal", autocomplete: "off" });
  const heading = el("input", { type: "range", name: "heading", min: "-180", max: "180", value: "0" });
  const metresPerScreenPixel = (): number => (view.getResolution() ?? 1) * cosLatitude(map.centre()[1]);
  const shownWidthM = (): number =>
    Number(
      (SHARE_OF_MAP * Math.min(map.surface.clientWidth, map.surface.clientHeight) * metresPerScreenPixel()).toPrecision(
        3,
      ),
    );
  const widthM = (): number => (width.value.trim() === "" ? shownWidthM() : typedNumber(width.value, "m"));
  const draw = (): void => {
    width.placeholder = `${shownWidthM()}, as it is shown`;
    picture.style.rotate = `${heading.value}deg`;
    try {
      picture.style.width = `${widthM() / metresPerScreenPixel()}px`;
    } catch {
      // A number that is half typed is reported if it is submitted.
    }
  };
  map.map.on("postrender", draw);
  width.oninput = draw;
  heading.oninput = draw;
  map.map.on("click", ({ coordinate }) => {
    view.setCenter(coordinate);
    if (metresPerScreenPixel() > COARSEST_POINTING_M) view.adjustZoom(ZOOM_STEP);
  });

  const submit = async (): Promise<void> => {
    const isSizedByMap = width.value.trim() === "";
    if (isSizedByMap && metresPerScreenPixel() > COARSEST_POINTING_M) {
      throw new Error("Zoom in until the picture is about the size of its ground, or type its width.");
    }
    const metres = widthM();
    if (metres <= 0) throw new Error("The width has to be more than nothing.");
    const [lon, lat] = map.centre();
    const common = {
      longitude: lon.toFixed(6),
      latitude: lat.toFixed(6),
      heading: String((heading.valueAsNumber + 360) % 360),
    };
    await desk.answer((answers) => {
      for (const { path, size } of scans) {
        // With its unit, a coarse resolution cannot be taken for a scanner's.
        if (size) answers.place([path], { ...common, resolution: `${(metres / size[0]).toFixed(6)} m` });
      }
    });
    last = { center: view.getCenter(), resolution: view.getResolution(), imagery: map.imagery };
    opened.close();
  };
  const subject = scans.length === 1 ? fileName(first.path) : count(scans.length, "scan");
  const opened = dialog(
    `Roughly where ${scans.length === 1 ? "is" : "are"} ${subject}?`,
    note(
      "Search or click, then drag and zoom the map until the picture lies about right. Once it is published, you can place it exactly.",
    ),
    map.element,
    form(
      "Put it here",
      submit,
      div("fields", field("Its width on the ground, in metres", width), field("Turn it", heading)),
    ),
  );
  opened.classList.add("rough-place");
  opened.addEventListener("close", () => map.dispose());
}

function lookNear(map: SmallMap, desk: Desk): void {
  const bounds = desk.whereabouts();
  if (last) {
    map.map.getView().setCenter(last.center);
    map.map.getView().setResolution(last.resolution);
    map.showImagery(last.imagery);
  } else if (bounds) {
    map.frameBounds(bounds);
    map.showBestImagery(bounds).catch(complain);
  } else {
    map.frameBestImagery().catch(complain);
  }
}
