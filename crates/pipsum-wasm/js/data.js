// The values of parameters, as a job holds them.

import { amount, refuse, text } from "./checks.js";
import { LimitError } from "./errors.js";

/** @typedef {import("./job.js").Data} Data */

// The engine's own limits. Here they put an end to an array that holds itself.
const DEEPEST = 32;
const MOST_PARTS = 1_000_000;

/** A string that says whether it is text or a roll. */
class Marked {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
  }
}

/** @param {string} value */
export const asText = (value) => new Marked({ text: text(value, "text") });

/** @param {string} formula */
export const asRoll = (formula) => new Marked({ roll: text(formula, "a roll") });

/** @param {unknown} whole @param {string} name @returns {Data} */
export function dataOf(whole, name) {
  let parts = 0;
  /** @param {unknown} value @param {string} path @param {number} depth @returns {Data} */
  function convert(value, path, depth) {
    if (depth > DEEPEST || ++parts > MOST_PARTS) {
      throw new LimitError(
        `a value has at most ${MOST_PARTS} parts, nested at most ${DEEPEST} deep`,
      );
    }
    /** @param {unknown} item */
    const inner = (item, step = "") => convert(item, path + step, depth + 1);
    if (value instanceof Marked) return value.data;
    if (typeof value === "string") return { text: value };
    if (typeof value === "boolean") return { number: value ? "1" : "0" };
    if (typeof value === "number" || typeof value === "bigint") {
      return { number: amount(value, path) };
    }
    if (value instanceof Set) return { pool: Array.from(value, (item) => [inner(item), 1]) };
    if (value instanceof Map) {
      return { pool: Array.from(value, ([item, count]) => [inner(item), copies(count, path)]) };
    }
    if (Array.isArray(value)) return { list: Array.from(value, (it, at) => inner(it, `[${at}]`)) };
    if (Object.prototype.toString.call(value) !== "[object Object]") {
      refuse(path, "a number, a string, an array, a Map, a Set or a plain object");
    }
    const fields = Object.entries(/** @type {object} */ (value));
    return { record: fields.map(([field, it]) => [field, inner(it, `.${field}`)]) };
  }
  return convert(whole, name, 0);
}

/** @param {unknown} count @param {string} path */
function copies(count, path) {
  const isCount = typeof count === "number" && Number.isSafeInteger(count) && count >= 0;
  return isCount ? count : refuse(`a count in ${path}`, "a whole number, 0 or more");
}
