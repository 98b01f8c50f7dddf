// The console's Status page for those who are not signed in: anyone, and the holder of a link to its details.

import "../styles/base.css";
import "../styles/controls.css";
import "../styles/feedback.css";
import "../styles/page.css";

import { ArrowLeft } from "lucide";
import { askStatus, followStatus } from "../admin/status/report";
import { warning } from "../admin/status/sections";
import { el, fill, icon, note, part } from "../core/dom";
import type { Status } from "../core/replies";
import { pageToken, UnknownTokenError, url } from "../core/server";
import { firstToken, forgetToken, keepToken } from "./token";

const FOR_VISITORS = "Mirrors and loads are shown only to this server's operators. ";
const TOKEN_REFUSED =
  "This link's token is no longer valid, so details are hidden. The server prints a new link each time it starts.";

const back = el("a", { className: "button", href: url("", { token: undefined }) }, icon(ArrowLeft), "Map");
let token = firstToken();
let wasTokenRefused = false;

async function read(): Promise<Status> {
  try {
    const status = await askStatus({ token });
    if (token !== undefined && status.details) keepToken(token);
    // The token of the server's own link is no use to the map, which would put it into every link that it shares.
    back.href = url("", { token: status.link_token || wasTokenRefused ? undefined : pageToken });
    return status;
  } catch (error) {
    if (token === undefined || !(error instanceof UnknownTokenError)) throw error;
    token = undefined;
    forgetToken();
    wasTokenRefused = true;
    return read();
  }
}

function withheld(): HTMLElement {
  if (wasTokenRefused) return warning(TOKEN_REFUSED);
  return note(FOR_VISITORS, el("a", { href: "admin#/status" }, "Sign in to the console"));
}

fill(part("back"), back);
followStatus({ state: part("state"), body: part("report"), read, withheld });
