// The Node package. `public.d.ts` documents it.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { parse, render, start } from "./engine.js";
import { amount, readOptions, text } from "./options.js";

export { InputError, LimitError, PipsumError } from "./errors.js";

/** @typedef {import("./job.js").Job} Job */
/** @typedef {typeof import("./public.js")} Api */

start(
  new WebAssembly.Module(readFileSync(new URL("../generated/pipsum_bg.wasm", import.meta.url))),
);

/**
 * @template Output
 * @param {Job["question"]} question
 * @param {unknown[]} formulas
 * @param {unknown} options
 * @param {import("./options.js").OptionName[]} names The options besides those of every roll.
 * @param {Partial<Job>} [preset]
 */
function answer(question, formulas, options, names, preset) {
  const sources = formulas.map((formula) => text(formula, "a roll"));
  const given = readOptions(options, [...names, "dialect", "params", "maxSeconds", "maxMemory"]);
  return /** @type {Output} */ (
    parse(render({ ...preset, ...given, question, sources })).outputs[0]
  );
}

/** @type {Api["table"]} */
export const table = (formula, options = {}) =>
  answer("table", [formula], options, ["from", "to", "exact"]);

/** @type {Api["prob"]} */
export const prob = (formula, options = {}) =>
  answer("prob", [formula], options, ["eq", "atLeast", "atMost", "exact"]);

/** @type {Api["mode"]} */
export const mode = (formula, options = {}) => answer("mode", [formula], options, []);

/** @type {Api["stats"]} */
export const stats = (formula, options = {}) => answer("stats", [formula], options, ["exact"]);

/** @type {Api["quantile"]} */
export const quantile = (formula, chance, options = {}) =>
  answer("quantile", [formula], options, ["exact"], { share: amount(chance, "the chance") });

/** @type {Api["target"]} */
export const target = (formula, chance, options = {}) =>
  answer("target", [formula], options, ["exact"], { share: amount(chance, "the chance") });

/** @type {Api["versus"]} */
export const versus = (first, second, options = {}) =>
  answer("versus", [first, second], options, ["exact"]);

/** @type {Api["roll"]} */
export const roll = (formula, options = {}) =>
  answer("roll", [formula], options, ["times", "seed"], {
    times: 1,
    seed: randomBytes(8).readBigUInt64LE(),
  });

/** @type {Api["run"]} */
export function run(program, options = {}) {
  const given = readOptions(options, ["exact", "maxSeconds", "maxMemory"]);
  const sources = [text(program, "a program")];
  return { warnings: [], ...parse(render({ ...given, question: "run", sources })) };
}
