// The pictures that a load takes for no scenes. One that is a scan after all can be given its rough place.

import { MapPin } from "lucide";
import { button, div, el, iconButton, note, span } from "../../core/dom";
import { count } from "../../core/format";
import { groupBy } from "../../core/group";
import type { ReviewedFile } from "../server/reports";
import { longList } from "../ui/long-list";
import type { Desk } from "./desk";
import { askRoughPlace } from "./rough-place";

const FIRST_FILES = 3;

export function skippedFiles(skipped: ReviewedFile[], desk: Desk): HTMLElement {
  const line = (file: ReviewedFile): HTMLElement => {
    const place = file.size && iconButton(`Place ${file.path}`, MapPin, () => askRoughPlace([file], desk));
    return el("li", { className: "answer" }, span("text", file.path), place);
  };
  const card = (alike: [ReviewedFile, ...ReviewedFile[]]): HTMLElement => {
    const canPlace = alike.every(({ size }) => size !== null);
    const label =
      alike.length === 1 ? "Place it on the map anyway" : `Place all ${count(alike.length, "picture")} anyway`;
    return el(
      "li",
      { className: "box stack" },
      note(`${alike.length === 1 ? "This is" : "Each of these is"} ${alike[0].cause}.`),
      longList("Files", alike, FIRST_FILES, line),
      canPlace &&
        div(
          "",
          button(label, () => askRoughPlace(alike, desk), MapPin),
        ),
    );
  };
  return el("ul", {}, ...[...groupBy(skipped, ({ cause }) => cause).values()].map(card));
}
