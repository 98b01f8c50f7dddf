import { Copy } from "lucide";
import { div, el, iconButton, span } from "./dom";
import { toast } from "./toast";

/** A labelled piece of text with a button that copies it. */
export function copyable(label: string, text: string): HTMLElement {
  const value = el("code", { title: text }, text);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      toast(`${label} copied`);
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP, as on an office network.
      getSelection()?.selectAllChildren(value);
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      toast(document.execCommand("copy") ? `${label} copied` : "The text is selected: copy it from there.");
    }
  };
  return div(
    "copyable",
    span("label", label),
    value,
    iconButton(`Copy ${label}`, Copy, () => void copy()),
  );
}
