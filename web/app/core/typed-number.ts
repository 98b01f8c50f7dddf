// Numbers as people type them.

/** `1,905` is nearly two thousand to some, and nearly two to others. */
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const WITH_DECIMAL_POINT = /^[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?$/;
const WITH_DECIMAL_COMMA = /^[-+]?(\d{1,3}(\.\d{3})+|\d*),\d*$/;

/** Takes a decimal point or comma, grouped thousands, and `unit` at the end. Fails with a message that is fit to show. */
export function typedNumber(typed: string, unit: string): number {
  const compact = typed.replace(/\s/g, "").replace("−", "-").toLowerCase();
  const text = compact.endsWith(unit) ? compact.slice(0, compact.length - unit.length) : compact;
  if (AMBIGUOUS.test(text)) {
    throw new Error(`“${text}” could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Type one of those.`);
  }
  const hasDigits = /\d/.test(text);
  if (hasDigits && WITH_DECIMAL_POINT.test(text)) return Number(text.replaceAll(",", ""));
  if (hasDigits && WITH_DECIMAL_COMMA.test(text)) return Number(text.replaceAll(".", "").replace(",", "."));
  throw new Error(`“${typed}” is not a number of ${unit}.`);
}
