// The console: signs in, and then shows the page that the address names.

import "../styles/base.css";
import "../styles/controls.css";
import "../styles/feedback.css";
import "../styles/table.css";
import "./styles/shell.css";
import "./styles/parts.css";

import { fill, part } from "../core/dom";
import { pageToken, UnreachableError } from "../core/server";
import { readSite } from "../core/site";
import { showBrand } from "./brand";
import { hideMenu, showMenu } from "./menu";
import { showPage } from "./router";
import { onSignedOut } from "./server/call";
import { readSession, type Session, signIn, signOut } from "./server/session";
import { showSignIn, takeTokenFromAddress } from "./sign-in";

let session: Session | undefined;
/** Aborted when the page that is shown is left. */
let visit = new AbortController();

function leavePage(): AbortSignal {
  visit.abort();
  visit = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return visit.signal;
}

function askToSignIn(cause?: unknown): void {
  const wasSignedIn = session !== undefined;
  session = undefined;
  leavePage();
  hideMenu();
  showSignIn({ cause, wasSignedIn, onSignedIn: () => void follow() });
}

async function leave(): Promise<void> {
  await signOut();
  session = undefined;
  askToSignIn();
}

/** The session is read for each page, since a load may have added a project. */
async function currentSession(signal: AbortSignal): Promise<Session> {
  const token = takeTokenFromAddress();
  if (token !== undefined) {
    session = undefined;
    return signIn(token);
  }
  try {
    return await readSession(signal);
  } catch (error) {
    // A page may have more to say about a server that is down.
    if (session && error instanceof UnreachableError) return session;
    throw error;
  }
}

async function follow(): Promise<void> {
  const signal = leavePage();
  // What is shown is out of date, and must not be pressed.
  fill(part("page"));
  try {
    const current = await currentSession(signal);
    if (signal.aborted) return;
    session = current;
  } catch (error) {
    if (!signal.aborted) askToSignIn(error);
    return;
  }
  showMenu(session, leave);
  await showPage(session, signal);
}

onSignedOut((refusal) => {
  if (session) askToSignIn(refusal);
});
addEventListener("hashchange", () => void follow());
// Every request of this page would carry a token that is in the query, so the page is opened again without that.
if (pageToken === undefined) void follow();
else location.replace(`${location.pathname}#token=${encodeURIComponent(pageToken)}`);
// Terra's own name stands until the site's is known.
readSite().then(showBrand, () => undefined);
