// Downloading a box of the bottom layer, with its size shown first.

import { Download, Maximize, SquareDashedMousePointer } from "lucide";
import Polygon, { fromExtent } from "ol/geom/Polygon";
import DragBox from "ol/interaction/DragBox";
import { Fill, Stroke, Style } from "ol/style";
import { legends, styleOf } from "../colours/legends";
import { around, type Bounds, wrap } from "../core/bounds";
import { button, type Child, type Choice, div, el, fill, note, part, radios, select, span } from "../core/dom";
import * as format from "../core/format";
import { base, holdsHeights, label } from "../core/selection";
import type { CutoutSize } from "../core/replies";
import { saveFile } from "../core/save";
import { ask, messageOf, NO_CONTENT, type Query, request, url } from "../core/server";
import { latestOnly, Signal, watch } from "../core/signal";
import { revision, layers, panel } from "../core/state";
import { toast } from "../core/toast";
import { Depth } from "../map/depth";
import { Drawing } from "../map/drawing";
import { map, unproject } from "../map/map";
import { MARK } from "../map/palette";
import type { Panel } from "./panels";

const FORMATS: Choice[] = [
  ["tif", "GeoTIFF"],
  ["jpg", "JPEG"],
];
const HEIGHT_UNITS: Choice[] = [
  ["m", "Heights in metres"],
  ["ft", "Heights in international feet"],
  ["us-ft", "Heights in US survey feet"],
];
const BOX = [
  new Style({ stroke: new Stroke({ color: "#fff", width: 5 }), fill: new Fill({ color: `${MARK}1f` }) }),
  new Style({ stroke: new Stroke({ color: MARK, width: 2 }) }),
];

interface Cutout {
  size: CutoutSize;
  query: Query;
  /** Those to choose from, finest first. */
  resolutions: number[];
  /** Whether the imagery has a finer resolution still, at which the box is too large. */
  isReduced: boolean;
}

type Plan = Cutout | { refusal: string };

/** The box through the middle of each side of an extent, which a UTM zone holds a little askew. */
function boxOf([left = 0, bottom = 0, right = 0, top = 0]: number[]): Bounds {
  const x = (left + right) / 2;
  const y = (bottom + top) / 2;
  return around([unproject([left, y]), unproject([right, y]), unproject([x, bottom]), unproject([x, top])]);
}

/** What the file will hold: the drawn box, squared up in the file's own system. */
function outline({ extent, crs }: CutoutSize): Polygon {
  const [corners = []] = fromExtent(extent).transform(crs, "EPSG:4326").getCoordinates();
  return new Polygon([corners.map(([lon = 0, lat = 0]) => [wrap(lon, corners[0]?.[0]), lat])]);
}

async function planFor(bbox: Bounds, fileFormat: string, wanted: number | null, signal: AbortSignal): Promise<Plan> {
  const theme = base();
  const refusal = `This box holds no imagery of ${label(theme)}.`;
  const native = theme && (await ask("cutout/size", { theme, bbox, format: fileFormat, empty: NO_CONTENT }, signal));
  if (!native) return { refusal };

  const halvings = native.allowed ? 0 : Math.ceil(Math.log2(native.finest_resolution_m / native.resolution_m));
  const resolutions = [0, 1, 2, 3].map((step) => native.resolution_m * 2 ** (halvings + step));
  const resolution = resolutions.find((metres) => metres === wanted) ?? resolutions[0];
  const query = {
    theme,
    bbox,
    format: fileFormat,
    resolution: resolution === native.resolution_m ? undefined : resolution,
  };
  const size = query.resolution ? await ask("cutout/size", query, signal) : native;
  return size ? { size, query, resolutions, isReduced: !native.allowed } : { refusal };
}

async function save(query: Query): Promise<void> {
  const picture = await (await request(url("api/cutout", query))).blob();
  saveFile(`${base().replace("@", "-")}.${String(query.format)}`, picture);
}

export function downloadPanel(): Panel {
  const body = div("body");
  const box = new Signal<Bounds | null>(null);
  const fileFormat = new Signal("tif");
  const resolution = new Signal<number | null>(null);
  const heightUnit = new Signal("m");
  const plan = new Signal<Plan | null>(null);
  const isSaving = new Signal(false);
  const drawing = new Drawing(Depth.tools);

  const dragBox = new DragBox({ className: "drag-box" });
  dragBox.on("boxend", () => box.set(boxOf(dragBox.getGeometry().getExtent())));
  map.addInteraction(dragBox);
  watch([panel, box], () => {
    if (panel.value !== "download") box.set(null);
    dragBox.setActive(panel.value === "download" && !box.value);
    part("map").classList.toggle("boxing", dragBox.getActive());
  });

  const run = latestOnly((error) => plan.set({ refusal: messageOf(error) }));
  watch([box, fileFormat, resolution, layers, revision], () =>
    run(async (signal) =>
      plan.set(box.value && (await planFor(box.value, fileFormat.value, resolution.value, signal))),
    ),
  );

  function details({ size, query, resolutions, isReduced }: Cutout): Child[] {
    const choices = resolutions.map((metres): Choice => [String(metres), `${format.resolution(metres)} per pixel`]);
    const savesHeights = fileFormat.value === "tif" && holdsHeights(base());
    // A JPEG has the colours on screen, and a GeoTIFF the numbers behind them.
    const style = fileFormat.value === "jpg" ? styleOf(base()) : { unit: savesHeights ? heightUnit.value : undefined };
    const start = (): void => {
      if (isSaving.value) return;
      isSaving.set(true);
      void save({ ...query, ...style })
        .catch((error: unknown) => toast(messageOf(error)))
        .finally(() => isSaving.set(false));
    };
    const confirm = button(isSaving.value ? "Preparing…" : "Save file", start, Download, "button primary");
    const worldFile = el("a", { href: url("api/cutout", { ...query, format: "wld" }) }, "world file");
    return [
      div(
        "actions spread",
        radios("Format", FORMATS, fileFormat.value, (value) => fileFormat.set(value)),
        select("Resolution", choices, String(query.resolution ?? resolutions[0]), (value) =>
          resolution.set(Number(value)),
        ),
        savesHeights && select("Unit of heights", HEIGHT_UNITS, heightUnit.value, (unit) => heightUnit.set(unit)),
      ),
      el(
        "div",
        { className: "reading", role: "status" },
        span("figure", `${format.number(size.width)} × ${format.number(size.height)} pixels`),
        span("detail", format.facts(`About ${format.bytes(size.bytes)}`, label(base()), size.crs)),
      ),
      isReduced &&
        note("At full resolution this box is too large for one download. Draw a smaller one, or use terra export."),
      fileFormat.value === "jpg" && note("To place a JPEG in a GIS, keep its ", worldFile, " beside it."),
      div("actions", Object.assign(confirm, { name: "Save" }), redraw),
    ];
  }

  const redraw = button("New box", () => box.set(null), SquareDashedMousePointer);
  const wholeView = button("Use the whole view", () => box.set(boxOf(map.getView().calculateExtent())), Maximize);
  // One name, so that the keyboard's focus passes between them.
  redraw.name = "box";
  wholeView.name = "box";

  watch([plan, isSaving, heightUnit, legends], () => {
    const now = plan.value;
    drawing.draw(now && "size" in now ? [{ geometry: outline(now.size), style: BOX }] : []);
    if (!now) fill(body, note("Drag a box on the map."), div("actions", wholeView));
    else if ("refusal" in now)
      fill(body, el("p", { className: "note", role: "status" }, now.refusal), div("actions", redraw));
    else fill(body, ...details(now));
  });
  return { title: "Download", body };
}
