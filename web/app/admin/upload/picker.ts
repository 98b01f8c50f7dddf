// Where files come from: a drop of files or folders, or the browser's own dialogs.

import { File as FileIcon, FolderOpen, Upload } from "lucide";
import { button, div, el, icon, note } from "../../core/dom";
import { complain } from "../../core/toast";
import "./upload.css";

export interface PickedFile {
  /** With its folders, from the one that was chosen down, as in `flight/dsm/a.tif`. */
  path: string;
  file: File;
}

export interface PickerOptions {
  prompt: string;
  hint?: string;
  accept?: string;
  folders?: boolean;
}

/** What an operating system leaves in folders. */
const LITTER = /(^|\/)(\.DS_Store|\._[^/]*|thumbs\.db|desktop\.ini)$/i;

async function filesUnder(entry: FileSystemEntry): Promise<PickedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.replace(/^\//, ""), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PickedFile[][] = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesUnder))));
  }
}

/** The items can be read only while the event lasts, so all are taken before the first wait. */
async function dropped({ items }: DataTransfer): Promise<PickedFile[]> {
  const found = [...items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry) return filesUnder(entry);
    // What is dragged from another program may be on no disk.
    const file = item.getAsFile();
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

export function filePicker(options: PickerOptions, onPick: (files: PickedFile[]) => void): HTMLElement {
  const status = el("p", { className: "note", role: "status" });
  const pick = (all: PickedFile[]): void => {
    const files = all.filter(({ path }) => !LITTER.test(path));
    status.textContent = files.length === 0 ? "There are no files in that." : "";
    if (files.length > 0) onPick(files);
  };
  const dialog = (properties: Partial<HTMLInputElement>): HTMLInputElement => {
    const input = el("input", { type: "file", multiple: true, hidden: true, ...properties });
    input.onchange = () => {
      pick([...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      // So that the same files can be chosen again.
      input.value = "";
    };
    return input;
  };
  const files = dialog({ name: "files", accept: options.accept ?? "" });
  const folder = options.folders === true && dialog({ name: "folder", webkitdirectory: true });

  const zone = div(
    "drop-zone",
    icon(Upload),
    el("p", { className: "name" }, options.prompt),
    options.hint !== undefined && note(options.hint),
    div(
      "drop-buttons",
      folder && button("Choose a folder", () => folder.click(), FolderOpen),
      button("Choose files", () => files.click(), FileIcon),
    ),
    status,
    files,
    folder,
  );
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("is-target");
  };
  zone.ondragleave = () => zone.classList.remove("is-target");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("is-target");
    if (event.dataTransfer) dropped(event.dataTransfer).then(pick, complain);
  };
  return zone;
}

// A drop that misses would open the file in place of the page, and end any upload.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
