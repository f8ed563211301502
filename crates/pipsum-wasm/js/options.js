// Checks what a caller passes, since JavaScript will not, and turns it into a job.

import { amount, count, refuse, text } from "./checks.js";
import { dataOf } from "./data.js";
import { InputError } from "./errors.js";

/** @typedef {import("./job.js").Job} Job */
/** @typedef {(value: unknown, name: string) => Partial<Job>} Reader */

/** @param {unknown} value @param {string} name */
function positive(value, name) {
  if (typeof value !== "number" || !(value > 0)) refuse(name, "a number above 0");
  // JSON has no infinity.
  return Math.min(value, Number.MAX_SAFE_INTEGER);
}

/** @param {unknown} value @param {string} name */
function flag(value, name) {
  return typeof value === "boolean" ? value : refuse(name, "true or false");
}

/** A string by itself is a formula, as on the command line. @param {[string, unknown][]} given */
function parameters(given) {
  /** @type {Required<Pick<Job, "settings" | "data">>} */
  const job = { settings: [], data: [] };
  for (const [written, value] of given) {
    const [name, path] = [written.replace(/^@/, ""), `the parameter ${written}`];
    if (typeof value !== "string") job.data.push([name, dataOf(value, path)]);
    else if (/,|\.\./.test(value)) refuse(path, "one number");
    else job.settings.push([name, value]);
  }
  return job;
}

/** Values as a `set` line lists them. @param {[string, unknown]} entry @returns {[string, string]} */
function varied([name, values]) {
  const path = `the values of ${name}`;
  /** @param {unknown} value */
  const number = (value) =>
    typeof value === "string" ? refuse(path, "numbers, or one string") : amount(value, path);
  const listed = Array.isArray(values) ? Array.from(values, number).join(", ") : text(values, path);
  return [name.replace(/^@/, ""), listed];
}

/** @param {unknown} value @param {string} name */
function entries(value, name) {
  const isPlain = Object.prototype.toString.call(value) === "[object Object]";
  return isPlain ? Object.entries(/** @type {object} */ (value)) : refuse(name, "a plain object");
}

/** @satisfies {Record<string, Reader>} */
const READERS = {
  maxSeconds: (value, name) => ({ maxSeconds: positive(value, name) }),
  maxMemory: (value, name) => ({ maxMemory: positive(value, name) }),
  exact: (value, name) => ({ exact: flag(value, name) }),
  choices: (value, name) => ({ choices: flag(value, name) }),
  game: (value, name) => ({ game: text(value, name) }),
  outcome: (value, name) => ({ outcome: text(value, name) }),
  dialect: (value, name) => ({ dialect: text(value, name) }),
  params: (value, name) => parameters(entries(value, name)),
  over: (value, name) => ({ over: entries(value, name).map(varied) }),
  top: (value, name) => ({ top: count(value, name) }),
  from: (value, name) => ({ low: amount(value, name) }),
  to: (value, name) => ({ high: amount(value, name) }),
  atLeast: (value, name) => ({ low: amount(value, name) }),
  atMost: (value, name) => ({ high: amount(value, name) }),
  eq: (value, name) => ({ low: amount(value, name), high: amount(value, name) }),
  times: (value, name) => ({
    times: Number.isInteger(value) ? positive(value, name) : refuse(name, "a whole number"),
  }),
  seed(value, name) {
    const digits = amount(value, name);
    const fits = /^\d{1,20}$/.test(digits) && BigInt(digits) < 2n ** 64n;
    return { seed: fits ? digits : refuse(name, "a whole number from 0 to 2^64 - 1") };
  },
};

/** @typedef {keyof typeof READERS} OptionName */

/**
 * A misspelt option is an error, because ignoring it would answer another question.
 * @param {unknown} options
 * @param {OptionName[]} names
 */
export function readOptions(options, names) {
  /** @type {Partial<Job>} */
  const job = {};
  for (const [given, value] of entries(options, "the options")) {
    const name = names.find((name) => name === given);
    if (!name)
      throw new InputError(`there is no option \`${given}\` here, only ${names.join(", ")}`);
    if (value === undefined) continue;
    const part = READERS[name](value, name);
    if (Object.keys(part).some((key) => key in job)) {
      throw new InputError("give either eq, or atLeast and atMost");
    }
    Object.assign(job, part);
  }
  if ("outcome" in job && ("low" in job || "high" in job)) {
    throw new InputError("give either an outcome, or totals");
  }
  return job;
}
