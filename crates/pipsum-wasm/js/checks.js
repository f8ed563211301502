// Checks single values that a caller passes.

import { InputError } from "./errors.js";

/** @param {string} name @param {string} expected @returns {never} */
export function refuse(name, expected) {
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
export function count(value, name) {
  const isCount = typeof value === "number" && Number.isSafeInteger(value) && value > 0;
  return isCount ? value : refuse(name, "a whole number above 0");
}
