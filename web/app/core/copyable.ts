import { Copy } from "lucide";
import { div, el, iconButton, span } from "./dom";
import { toast } from "./toast";

/** Copies an element's text. If that fails, the text is left selected. */
export async function copyText(element: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP, as on an office network.
    getSelection()?.selectAllChildren(element);
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    return document.execCommand("copy");
  }
}

/** A labelled piece of text with a button that copies it. */
export function copyable(label: string, text: string): HTMLElement {
  const value = el("code", { title: text }, text);
  const copy = async (): Promise<void> => {
    toast((await copyText(value)) ? `${label} copied` : "The text is selected: copy it from there.");
  };
  return div(
    "copyable",
    span("label", label),
    value,
    iconButton(`Copy ${label}`, Copy, () => void copy()),
  );
}
