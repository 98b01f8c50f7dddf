// The page for those who are not signed in, and the token in a link.

import { ArrowLeft } from "lucide";
import { el, fill, icon, note, part } from "../core/dom";
import { reasonOf } from "../core/server";
import { mapLink } from "./page";
import { RefusalError } from "./server/call";
import { signIn, TokenRefusedError } from "./server/session";
import { field, form, input } from "./ui/form";
import { problem, row } from "./ui/layout";

/** In a link, or among whatever else was copied with it. */
const TOKEN = /terra_[0-9a-f]+/;

interface Prompt {
  /** What failed, if anything did. */
  cause: unknown;
  wasSignedIn: boolean;
  onSignedIn: () => void;
}

/** The address is left without it, so that it is in no bookmark or screenshot. */
export function takeTokenFromAddress(): string | undefined {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return undefined;
  history.replaceState(null, "", location.pathname);
  return TOKEN.exec(token)?.[0] ?? token;
}

function explanation({ cause, wasSignedIn }: Prompt): HTMLElement | undefined {
  if (cause === undefined) return undefined;
  const isMerelySignedOut = cause instanceof RefusalError && cause.isUnauthorized;
  if (!isMerelySignedOut) return problem(reasonOf(cause));
  return wasSignedIn ? problem("Your sign-in has ended. Its link may have expired or been revoked.") : undefined;
}

function tokenForm(onSignedIn: () => void): HTMLElement {
  const pasted = input("token", { type: "password", required: true, autocomplete: "current-password" });
  const submit = async (): Promise<void> => {
    const token = TOKEN.exec(pasted.value)?.[0];
    if (token === undefined) throw new TokenRefusedError("That has no token in it. A token begins with terra_.");
    await signIn(token);
    onSignedIn();
  };
  return form("Sign in", submit, field("Link or token", pasted));
}

function whereToGetOne(): HTMLElement {
  const command = (text: string): HTMLElement => el("code", {}, text);
  return note(
    "Ask this server's operator for an invitation. If that is you, open the link that ",
    command("terra serve"),
    " printed, or run ",
    command("terra token create NAME --operator"),
    ".",
  );
}

export function showSignIn(prompt: Prompt): void {
  const holder = part("page");
  const back = row(el("a", { className: "button", href: mapLink() }, icon(ArrowLeft), "Map"));
  holder.className = "sign-in";
  holder.ariaBusy = "false";
  if (prompt.cause instanceof RefusalError && prompt.cause.hasNoConsole) {
    document.title = "No console";
    return fill(holder, el("h1", {}, "No console here"), el("p", {}, reasonOf(prompt.cause)), back);
  }
  document.title = "Sign in · Console";
  const heading = el("h1", {}, "Sign in to the console");
  fill(holder, heading, explanation(prompt), tokenForm(prompt.onSignedIn), whereToGetOne(), back);
}
