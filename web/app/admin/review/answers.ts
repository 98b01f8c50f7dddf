// What a person has said about single files of a delivery.

import { groupBy } from "../../core/group";
import type { Answer } from "../server/jobs";
import type { TypedSetting } from "../server/reports";

export type RoughPlace = NonNullable<Answer["rough"]>;

/** One thing that was said, of however many files. */
export interface Statement {
  subject: TypedSetting | "place";
  text: string;
  files: string[];
}

export class Answers {
  readonly #byFile: Map<string, Answer>;

  constructor(answers: Answer[]) {
    this.#byFile = new Map(answers.map((answer) => [answer.file, answer]));
  }

  /** An empty value takes an answer back. */
  set(files: string[], setting: TypedSetting, value: string): void {
    for (const file of files) {
      const earlier = this.#byFile.get(file);
      this.#byFile.set(file, { ...earlier, file, settings: { ...earlier?.settings, [setting]: value || undefined } });
    }
  }

  place(files: string[], rough: RoughPlace | undefined): void {
    for (const file of files) this.#byFile.set(file, { ...this.#byFile.get(file), file, rough });
  }

  takeBack({ subject, files }: Statement): void {
    if (subject === "place") this.place(files, undefined);
    else this.set(files, subject, "");
  }

  of(file: string): Answer | undefined {
    return this.#byFile.get(file);
  }

  list(): Answer[] {
    return [...this.#byFile.values()].filter((answer) => saidIn(answer).length > 0);
  }

  statements(): Statement[] {
    const said = this.list().flatMap(saidIn);
    const alike = groupBy(said, ({ subject, text }) => `${subject} ${text}`);
    return [...alike.values()].map((group) => ({ ...group[0], files: group.flatMap(({ files }) => files) }));
  }
}

function saidIn({ file, settings, rough }: Answer): Statement[] {
  const said = Object.entries(settings ?? {}).flatMap(([subject, text]): Statement[] =>
    typeof text === "string" ? [{ subject: subject as TypedSetting, text, files: [file] }] : [],
  );
  if (rough) said.push({ subject: "place", text: `${rough.latitude}, ${rough.longitude}`, files: [file] });
  return said;
}
