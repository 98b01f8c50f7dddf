// The rail of tabs, and the one panel that they open: beside the map on a desktop, below it on a phone.

import { Activity, Download, type IconNode, Layers, MapPinned, Ruler, Settings2, Share2, X } from "lucide";
import { button, div, el, fill, icon, iconButton, note, part } from "../core/dom";
import { url } from "../core/server";
import { watch } from "../core/signal";
import { isSignedIn, panel, type PanelName } from "../core/state";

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

/** Made by `onUse`. Gives undefined if the panel's script could not be fetched. */
export type PanelLoader = () => Promise<Panel | undefined>;

export function startPanels(loaders: Record<PanelName, PanelLoader>): void {
  const holder = part("panel");
  const tabs = new Map(
    TABS.map(({ name, label, shape }) => [name, button(label, () => toggle(name), shape, "tab")] as const),
  );
  const exit = el("a", { className: "tab" });
  fill(part("rail"), ...tabs.values(), exit);
  watch([isSignedIn], () => {
    exit.href = url(isSignedIn.value ? "admin" : "status");
    fill(exit, ...(isSignedIn.value ? [icon(Settings2), "Console"] : [icon(Activity), "Status"]));
  });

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

  function show({ title, body }: Panel): void {
    holder.ariaLabel = title;
    fill(holder, el("header", {}, el("h2", {}, title), iconButton("Close", X, close)), body);
  }

  async function open(name: PanelName): Promise<void> {
    const title = TABS.find((tab) => tab.name === name)?.label ?? "What is here";
    holder.ariaBusy = "true";
    show({ title, body: div("body", note("Loading…")) });
    const loaded = await loaders[name]();
    if (panel.value !== name) return;
    holder.ariaBusy = "false";
    show(loaded ?? { title, body: div("body", note("This did not load.")) });
  }

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented) close();
  });

  watch([panel], () => {
    for (const [name, tab] of tabs) tab.ariaExpanded = String(name === panel.value);
    document.body.dataset.panel = panel.value ?? "";
    holder.hidden = panel.value === null;
    if (panel.value !== null) void open(panel.value);
  });
}
