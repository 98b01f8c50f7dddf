// All that a dry run found, as a column: its questions, the answers so far, its scenes and its notes.

import { button, div, el, fill, span } from "../../core/dom";
import { count } from "../../core/format";
import { reasonOf } from "../../core/server";
import { complain } from "../../core/toast";
import { fileName, type Review, type ReviewedScene } from "../server/reports";
import { longList } from "../ui/long-list";
import type { Statement } from "./answers";
import type { Desk } from "./desk";
import { questions } from "./questions";
import { FIRST_SCENES, idOf, sceneCard, summary } from "./scenes";
import { skippedFiles } from "./skipped";

const FIRST_LINES = 5;

const SUBJECTS: Record<Statement["subject"], string> = {
  date: "Date",
  crs: "Coordinate system",
  theme: "Theme",
  kind: "Kind",
  bands: "Bands",
  z_units: "Unit of height",
  place: "Rough place",
};

const part = (title: string, ...children: (HTMLElement | false)[]): HTMLElement =>
  el("section", { className: "stack" }, el("h2", {}, title), ...children);

export class Findings {
  readonly element = div("stack review-findings");
  readonly #desk: Desk;
  readonly #onShow: (id: string) => void;
  readonly #cards = div("");
  #scenes: ReviewedScene[] = [];

  constructor(desk: Desk, onShow: (id: string) => void) {
    this.#desk = desk;
    this.#onShow = onShow;
  }

  /** Without a review, only what has been said is shown. */
  show(review: Review | undefined, statements: Statement[], isForced: boolean): void {
    const { scenes = [], rejects = [], skipped = [], plain_notes = [] } = review ?? {};
    this.#scenes = scenes;
    this.#listScenes(scenes);
    const remarks = plain_notes.map(reasonOf);
    const remarkList = longList("Notes", remarks, FIRST_LINES, (remark) => el("li", { className: "note" }, remark));
    const needy = `${count(rejects.length, "file")} ${rejects.length === 1 ? "needs" : "need"} you`;
    this.element.ariaBusy = "false";
    fill(
      this.element,
      rejects.length > 0 && part(needy, questions(rejects, this.#desk)),
      (statements.length > 0 || isForced) && part("Your answers", this.#said(statements, isForced)),
      scenes.length > 0 &&
        part(`${count(scenes.length, "scene")} ready`, scenes.length > FIRST_SCENES && summary(scenes), this.#cards),
      skipped.length > 0 && part(`${count(skipped.length, "file")} passed over`, skippedFiles(skipped, this.#desk)),
      remarks.length > 0 && part("Notes", remarkList),
    );
  }

  /** Brings a scene's card to the head of the list, where it may not have been built yet. */
  reveal(id: string): void {
    const isWanted = (scene: ReviewedScene): number => Number(idOf(scene) === id);
    this.#listScenes(this.#scenes.toSorted((a, b) => isWanted(b) - isWanted(a)));
    const card = this.#cards.querySelector("li");
    card?.classList.add("is-picked");
    card?.scrollIntoView({ block: "nearest" });
  }

  #listScenes(scenes: ReviewedScene[]): void {
    const card = (scene: ReviewedScene): HTMLElement => sceneCard(scene, this.#desk, () => this.#onShow(idOf(scene)));
    fill(this.#cards, longList("Scenes", scenes, FIRST_SCENES, card));
  }

  #said(statements: Statement[], isForced: boolean): HTMLElement {
    const line = (text: string, whom: string, takeBack: () => void): HTMLElement =>
      el(
        "li",
        { className: "answer" },
        div("text", span("", text), span("detail", whom)),
        button("Take back", takeBack, undefined, "button quiet"),
      );
    const lineOf = (statement: Statement): HTMLElement => {
      const { subject, text, files } = statement;
      const whom = files.length === 1 ? fileName(files.join()) : count(files.length, "file");
      const takeBack = (): void => void this.#desk.answer((answers) => answers.takeBack(statement)).catch(complain);
      return line(`${SUBJECTS[subject]}: ${text}`, whom, takeBack);
    };
    const forcing = line("Replace published scenes, although imagery is lost", "All files", () =>
      this.#desk.force(false),
    );
    return div("box", isForced && el("ul", {}, forcing), longList("Your answers", statements, FIRST_LINES, lineOf));
  }
}
