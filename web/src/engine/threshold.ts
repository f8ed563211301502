// Reads the box for "chance of at least".

import type { State } from "../state/state";
import type { Problem } from "./model";

/** As the page itself writes long numbers. */
const GROUPED = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
/** The only kind of total that a program has. */
const WHOLE_NUMBER = /^[-+]?\d{1,18}$/;

/** Neither, if the box is empty. */
export function thresholdIn({ atLeast, language }: State): { total?: string; problem?: Problem } {
  const typed = atLeast.trim();
  const total = GROUPED.test(typed) ? typed.replaceAll(",", "") : typed;
  if (!total) return {};
  if (total.endsWith("%")) {
    const message = "give a total, not a chance; the view “At least” has the total for each chance";
    return { problem: { message } };
  }
  if (language === "anydice" && !WHOLE_NUMBER.test(total)) {
    return { problem: { message: "a program's totals are whole numbers, so give one" } };
  }
  return { total };
}
