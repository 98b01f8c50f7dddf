// The form that makes a link to one project's imagery.

import { type Choice, div } from "../../core/dom";
import type { OwnTheme } from "../server/catalog";
import { field, form, input, menu } from "../ui/form";
import { expiryFields } from "./expiry";
import { makeWhenFree, showOnce, waitingNote } from "./making";

const DEFAULT_DAYS = 90;

interface Outcome {
  signal: AbortSignal;
  onMade: () => Promise<void>;
}

/** Without it, the map might open on some public theme far from the client's site. */
function firstView(themes: OwnTheme[]): string {
  const photos = themes.filter((theme) => theme.kind === "photo");
  const first = photos.find((theme) => theme.name.endsWith("-ortho")) ?? photos[0] ?? themes[0];
  return first ? `#layers=${first.name}` : "";
}

/** `themes` are the private ones that are in a project. */
export function clientLinkForm(themes: OwnTheme[], chosen: string | undefined, outcome: Outcome): HTMLElement {
  const projects = [...new Set(themes.flatMap((theme) => theme.project ?? []))].toSorted();
  const choices = projects.map((name): Choice => [name, name]);
  // Among several clients' projects, none is safe to assume.
  if (projects.length > 1) choices.unshift(["", "Choose…"]);
  const project = menu("project", choices, chosen);
  project.required = true;
  const name = input("name", { required: true, maxLength: 80, placeholder: "The client's name" });
  const expiry = expiryFields(DEFAULT_DAYS);
  const waiting = waitingNote();

  async function submit(): Promise<void> {
    const shared = project.value;
    const wanted = { name: name.value, role: "viewer" as const, projects: [shared], expires: expiry.read() };
    const made = await makeWhenFree(wanted, waiting, outcome.signal);
    const view = firstView(themes.filter((theme) => theme.project === shared));
    showOnce(wanted.name, { ...made, link: made.link + view }, `see all of the project ${shared}, later flights too`);
    name.value = "";
    await outcome.onMade();
  }
  const fields = div("fields", field("Project", project), field("Who it is for", name), ...expiry.fields);
  return form("Make link", submit, fields, waiting);
}
