import type { Bounds } from "../../core/bounds";
import type { Answer } from "../server/jobs";
import type { Answers } from "./answers";

/** What the parts of a review can ask of it. */
export interface Desk {
  thumbnailUrl: (name: string) => string;
  /** Changes the answers and reviews again. It fails, and changes none, if the server cannot read them. */
  answer: (change: (answers: Answers) => void) => Promise<void>;
  answerFor: (file: string) => Answer | undefined;
  /** Lets the load replace scenes that it would otherwise leave. */
  force: (isForced: boolean) => void;
  /** What removes these files from the delivery. Undefined if any is within a zip. */
  leavingOut: (paths: string[]) => (() => void) | undefined;
  /** Where the rest of the delivery lies, if any of it has a place. */
  whereabouts: () => Bounds | undefined;
}
