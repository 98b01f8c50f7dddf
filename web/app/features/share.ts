// The Share panel: this view's link, the print view, and the URLs for GIS clients.

import { Printer } from "lucide";
import { legends, styleOf } from "../colours/legends";
import { copyable } from "../core/copyable";
import { button, div, el, fill, note } from "../core/dom";
import { base, shown, themeOf } from "../core/selection";
import { hasToken, url } from "../core/server";
import { watch } from "../core/signal";
import { site } from "../core/site";
import { isSignedIn, layers } from "../core/state";
import { embedCode } from "./embed-code";
import { link } from "./link";
import type { Panel } from "./panels";
import { openPrintView } from "./print";

function signedInNote(): HTMLElement {
  const share = el("a", { href: "admin#/share" }, "Make a client's link");
  return note("You are signed in, so you see private imagery. These links show none to others. ", share, " for that.");
}

export function sharePanel(): Panel {
  const body = div("body stacked");
  watch([link, layers, legends, site, isSignedIn], () =>
    fill(
      body,
      copyable("Link to this view", link.value),
      hasToken && note("These links hold your token. Whoever has one can see your private imagery."),
      isSignedIn.value && signedInNote(),
      div("actions", button("Print view", openPrintView, Printer)),
      el("h3", {}, "Put it in a web page"),
      copyable("Embed code", embedCode(link.value)),
      shown().some((selection) => themeOf(selection)?.private) && note("Its readers will see only public imagery."),
      el("h3", {}, "Use in QGIS or ArcGIS"),
      note("In QGIS, add a WMS/WMTS connection. In ArcGIS Pro, choose Connections, Server, New WMTS Server."),
      copyable("WMTS", url("wmts/WMTSCapabilities.xml")),
      copyable("WMS", url("wms")),
      base() !== "" && copyable("XYZ tiles", url(`xyz/${base()}/{z}/{x}/{y}`, styleOf(base()))),
      copyable("OGC API", url("ogc")),
      copyable("STAC", url("stac")),
    ),
  );
  return { title: "Share", body };
}
