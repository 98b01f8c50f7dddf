// Share: links that show a project to a client, and invitations to the console.

import "../styles/share.css";

import { Lock, UserPlus } from "lucide";
import { button, div, el, fill, note } from "../../core/dom";
import { type Page, pageLink } from "../page";
import { readThemes } from "../server/catalog";
import { readLinks } from "../server/links";
import { clientLinkForm } from "../share/client-link";
import { invite } from "../share/invitation";
import { linkLists } from "../share/list";
import { empty, section } from "../ui/layout";

function nothingToShare(): HTMLElement {
  const upload = el("a", { href: pageLink("upload") }, "Upload a flight");
  const how = note(upload, " to a private project first. Public themes need no link: anyone can open the map.");
  return empty(Lock, "No private project yet", how);
}

export async function show({ root, actions, query, signal, session }: Page): Promise<void> {
  const lists = div("content");
  async function refresh(): Promise<void> {
    const { links } = await readLinks(signal);
    fill(lists, ...linkLists(links, refresh));
  }

  const [{ themes }] = await Promise.all([readThemes(signal), refresh()]);
  const shareable = themes.filter((theme) => theme.private && theme.project !== null);
  const maker =
    shareable.length === 0
      ? nothingToShare()
      : div("box", clientLinkForm(shareable, query.get("project") ?? undefined, { signal, onMade: refresh }));
  fill(root, section("A link for a client", maker), lists);
  if (session.role !== "operator") return;
  fill(
    actions,
    button("Invite someone", () => invite(session.projects, refresh), UserPlus),
  );
}
