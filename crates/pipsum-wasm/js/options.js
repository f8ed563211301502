// Checks what a caller passes, since JavaScript will not, and turns it into a job.

import { InputError } from "./errors.js";

/** @typedef {import("./job.js").Job} Job */
/** @typedef {(value: unknown, name: string) => Partial<Job>} Reader */

/** @param {string} name @param {string} expected @returns {never} */
function refuse(name, expected) {
  throw new InputError(`${name} must be ${expected}`);
}

/** @param {unknown} value @param {string} name */
export function text(value, name) {
  return typeof value === "string" ? value : refuse(name, "a string");
}

/** A number as text, for the engine to read exactly. @param {unknown} value @param {string} name */
export function amount(value, name) {
  if (typeof value === "bigint" || typeof value === "string") return String(value);
  if (typeof value !== "number" || !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    refuse(name, "a number within 2^53, a bigint or a string");
  }
  const [digits = "", exponent] = String(Math.abs(value)).split("e-");
  const plain = exponent
    ? `0.${"0".repeat(Number(exponent) - 1)}${digits.replace(".", "")}`
    : digits;
  return value < 0 ? `-${plain}` : plain;
}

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

/** @param {[string, unknown]} entry @returns {[string, string]} */
function setting([name, value]) {
  const written = amount(value, `the parameter ${name}`);
  if (/,|\.\./.test(written)) refuse(`the parameter ${name}`, "one number");
  return [name.replace(/^@/, ""), written];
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
  params: (value, name) => ({ settings: entries(value, name).map(setting) }),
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
