import { el } from "../../core/dom";
import "./upload.css";

const STEPS = ["Upload", "Review", "Publish", "Share"] as const;

/** Shows how far along the way from files to a link a person is. */
export function steps(current: (typeof STEPS)[number]): HTMLElement {
  const entries = STEPS.map((step) => el("li", { ariaCurrent: step === current ? "step" : null }, step));
  return el("ol", { className: "steps", ariaLabel: "Steps" }, ...entries);
}
