// Downloading a box of the bottom layer, with its size shown first.

import { Download, Maximize, SquareDashedMousePointer } from "lucide";
import Polygon, { fromExtent } from "ol/geom/Polygon";
import DragBox from "ol/interaction/DragBox";
import { Fill, Stroke, Style } from "ol/style";
import { around, type Bounds, wrap } from "../core/bounds";
import { button, type Child, type Choice, div, el, fill, note, part, radios, select, span } from "../core/dom";
import * as format from "../core/format";
import { base, label } from "../core/selection";
import { ask, type CutoutSize, messageOf, type Query, request, url } from "../core/server";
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
const BOX = [
  new Style({ stroke: new Stroke({ color: "#fff", width: 5 }), fill: new Fill({ color: `${MARK}1f` }) }),
  new Style({ stroke: new Stroke({ color: MARK, width: 2 }) }),
];

/** `resolutions` are those on offer, finest first; `isReduced` when the imagery has a finer one still. */
type Offer = { size: CutoutSize; query: Query; resolutions: number[]; isReduced: boolean } | { refusal: string };

/** The box through the middle of each side of an extent, which a UTM zone holds a little askew. */
function boxOf([left = 0, bottom = 0, right = 0, top = 0]: number[]): Bounds {
  const [x, y] = [(left + right) / 2, (bottom + top) / 2];
  return around([unproject([left, y]), unproject([right, y]), unproject([x, bottom]), unproject([x, top])]);
}

/** What the file will hold: the drawn box, squared up in the file's own system. */
function outline({ extent, crs }: CutoutSize): Polygon {
  const [corners = []] = fromExtent(extent).transform(crs, "EPSG:4326").getCoordinates();
  return new Polygon([corners.map(([lon = 0, lat = 0]) => [wrap(lon, corners[0]?.[0]), lat])]);
}

async function offerFor(bbox: Bounds, kind: string, wanted: number | null, signal: AbortSignal): Promise<Offer> {
  const theme = base();
  const refusal = `This box holds no imagery of ${label(theme)}.`;
  const native = theme && (await ask("cutout/size", { theme, bbox, format: kind, empty: 204 }, signal));
  if (!native) return { refusal };

  const halvings = native.allowed ? 0 : Math.ceil(Math.log2(native.finest_resolution_m / native.resolution_m));
  const resolutions = [0, 1, 2, 3].map((step) => native.resolution_m * 2 ** (halvings + step));
  const resolution = resolutions.find((metres) => metres === wanted) ?? resolutions[0];
  const query = { theme, bbox, format: kind, resolution: resolution === native.resolution_m ? undefined : resolution };
  const size = query.resolution ? await ask("cutout/size", query, signal) : native;
  return size ? { size, query, resolutions, isReduced: !native.allowed } : { refusal };
}

async function save(query: Query): Promise<void> {
  const picture = await (await request(url("api/cutout", query))).blob();
  const href = URL.createObjectURL(picture);
  el("a", { href, download: `${base().replace("@", "-")}.${String(query.format)}` }).click();
  // The browser reads the blob after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadPanel(): Panel {
  const body = div("body");
  const box = new Signal<Bounds | null>(null);
  const kind = new Signal("tif");
  const resolution = new Signal<number | null>(null);
  const offer = new Signal<Offer | null>(null);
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

  const run = latestOnly((error) => offer.set({ refusal: messageOf(error) }));
  watch([box, kind, resolution, layers, revision], () =>
    run(async (signal) => offer.set(box.value && (await offerFor(box.value, kind.value, resolution.value, signal)))),
  );

  function details({ size, query, resolutions, isReduced }: Exclude<Offer, { refusal: string }>): Child[] {
    const choices = resolutions.map((metres): Choice => [String(metres), `${format.resolution(metres)} per pixel`]);
    const start = (): void => {
      if (isSaving.value) return;
      isSaving.set(true);
      void save(query)
        .catch((error: unknown) => toast(messageOf(error)))
        .finally(() => isSaving.set(false));
    };
    const confirm = button(isSaving.value ? "Preparing…" : "Save file", start, Download, "button primary");
    const worldFile = el("a", { href: url("api/cutout", { ...query, format: "wld" }) }, "world file");
    return [
      div(
        "actions spread",
        radios("Format", FORMATS, kind.value, (value) => kind.set(value)),
        select("Resolution", choices, String(query.resolution ?? resolutions[0]), (value) =>
          resolution.set(Number(value)),
        ),
      ),
      el(
        "div",
        { className: "reading", role: "status" },
        span("figure", `${format.number(size.width)} × ${format.number(size.height)} pixels`),
        span("detail", format.facts(`About ${format.bytes(size.bytes)}`, label(base()), size.crs)),
      ),
      isReduced &&
        note("At full resolution this box is too large for one download. Draw a smaller one, or use terra export."),
      kind.value === "jpg" && note("To place a JPEG in a GIS, keep its ", worldFile, " beside it."),
      div("actions", Object.assign(confirm, { name: "Save" }), redraw),
    ];
  }

  const redraw = button("New box", () => box.set(null), SquareDashedMousePointer);
  const wholeView = button("Use the whole view", () => box.set(boxOf(map.getView().calculateExtent())), Maximize);
  // One name, so that the keyboard's focus passes between them.
  redraw.name = wholeView.name = "box";

  watch([offer, isSaving], () => {
    const now = offer.value;
    drawing.draw(now && "size" in now ? [{ geometry: outline(now.size), style: BOX }] : []);
    if (!now) fill(body, note("Drag a box on the map."), div("actions", wholeView));
    else if ("refusal" in now)
      fill(body, el("p", { className: "note", role: "status" }, now.refusal), div("actions", redraw));
    else fill(body, ...details(now));
  });
  return { title: "Download", body };
}
