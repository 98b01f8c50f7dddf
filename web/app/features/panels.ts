// The rail of tabs, and the one panel that they open: beside the map on a desktop, below it on a phone.

import { Activity, Download, type IconNode, Layers, MapPinned, Ruler, Share2, X } from "lucide";
import { button, el, fill, icon, iconButton, part } from "../core/dom";
import { url } from "../core/server";
import { watch } from "../core/signal";
import { panel, type PanelName } from "../core/state";

const TABS: { name: PanelName; label: string; shape: IconNode }[] = [
  { name: "places", label: "Places", shape: MapPinned },
  { name: "layers", label: "Layers", shape: Layers },
  { name: "measure", label: "Measure", shape: Ruler },
  { name: "download", label: "Download", shape: Download },
  { name: "share", label: "Share", shape: Share2 },
];

export interface Panel {
  title: string;
  body: HTMLElement;
}

export function startPanels(panels: Record<PanelName, Panel>): void {
  const holder = part("panel");
  const tabs = new Map(
    TABS.map(({ name, label, shape }) => [name, button(label, () => toggle(name), shape, "tab")] as const),
  );
  const status = el("a", { href: url("status"), className: "tab" }, icon(Activity), "Status");
  fill(part("rail"), ...tabs.values(), status);

  function toggle(name: PanelName): void {
    if (panel.value === name) return close();
    panel.set(name);
    queueMicrotask(() => holder.focus({ preventScroll: true }));
  }

  function close(): void {
    const opener = panel.value && tabs.get(panel.value);
    if (holder.contains(document.activeElement)) (opener ?? part("map")).focus();
    panel.set(null);
  }

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) close();
  });

  watch([panel], () => {
    for (const [name, tab] of tabs) tab.ariaExpanded = String(name === panel.value);
    document.body.dataset.panel = panel.value ?? "";
    holder.hidden = panel.value === null;
    if (panel.value === null) return;
    const { title, body } = panels[panel.value];
    holder.ariaLabel = title;
    fill(holder, el("header", {}, el("h2", {}, title), iconButton("Close", X, close)), body);
  });
}
