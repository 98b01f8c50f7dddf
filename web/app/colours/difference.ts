// Choosing the two dates of a difference.

import { ArrowRight } from "lucide";
import { type Choice, div, icon, select } from "../core/dom";
import * as format from "../core/format";
import { datesCompared, datesOf, holdsNumbers, stepsInView, themeName, vintageName } from "../core/selection";

/** The change that leads up to the date on show, among the dates in view. Undefined unless there are two. */
export function defaultDifference(selection: string): string | undefined {
  const dates = stepsInView(selection);
  if (!holdsNumbers(selection) || dates.length < 2) return undefined;
  const onShow = dates.indexOf(vintageName(selection) ?? "");
  const until = onShow < 0 ? dates.length - 1 : Math.max(onShow, 1);
  return `${themeName(selection)}@${dates.slice(until - 1, until + 1).join("..")}`;
}

/** What a difference gives way to: its later date by itself. */
export const laterDate = (difference: string): string => `${themeName(difference)}@${vintageName(difference) ?? ""}`;

/** A menu for each of a difference's dates. `owner` tells them from the same menus elsewhere on the page. */
export function dateMenus(difference: string, choose: (difference: string) => void, owner?: string): HTMLElement {
  const theme = themeName(difference);
  const [since = "", until = ""] = datesCompared(difference) ?? [];
  // A link may name a month, or a year that has only one vintage.
  const choices = [...new Set([...datesOf(theme), since, until])].map((date): Choice => [date, format.vintage(date)]);
  const named = (name: string): string => (owner === undefined ? name : `${name}, of ${owner}`);
  return div(
    "dates",
    select(named("Change from"), choices, since, (date) => choose(`${theme}@${date}..${until}`)),
    icon(ArrowRight),
    select(named("Change to"), choices, until, (date) => choose(`${theme}@${since}..${date}`)),
  );
}
