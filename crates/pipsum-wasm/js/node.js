// The Node package. `public.d.ts` documents it.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { amount, count, text } from "./checks.js";
import { diceOf, outline, parse, render, start } from "./engine.js";
import { InputError } from "./errors.js";
import { readOptions } from "./options.js";

export { asRoll, asText } from "./data.js";
export { InputError, LimitError, PipsumError } from "./errors.js";

/** @typedef {import("./job.js").Job} Job */
/** @typedef {typeof import("./public.js")} Api */

start(
  new WebAssembly.Module(readFileSync(new URL("../generated/pipsum_bg.wasm", import.meta.url))),
);

/** @typedef {import("./options.js").OptionName} OptionName */

/** @type {OptionName[]} */
const OF_EVERY_ROLL = ["game", "choices", "dialect", "params", "maxSeconds", "maxMemory"];

/** @satisfies {Record<string, OptionName[]>} */
const SAMPLED = { table: [], prob: ["outcome", "eq", "atLeast", "atMost"], mean: [], stats: [] };

/**
 * @param {Job["question"]} question
 * @param {unknown[]} formulas
 * @param {unknown} options
 * @param {OptionName[]} names The options besides those of every roll.
 * @param {Partial<Job>} [preset]
 * @returns {Job}
 */
function jobOf(question, formulas, options, names, preset) {
  const sources = formulas.map((formula) => text(formula, "a roll"));
  return { ...preset, ...readOptions(options, [...names, ...OF_EVERY_ROLL]), question, sources };
}

/** @param {string} message @param {string} help @returns {never} */
function refuse(message, help) {
  throw Object.assign(new InputError(message), { help });
}

/**
 * The outputs of a job that sweeps nothing. Their fields are as `public.d.ts` says.
 * @param {Job} job
 */
function outputsOf(job) {
  const { outputs } = parse(render(job));
  if ("parameters" in outputs[0]) {
    const names = Object.keys(outputs[0].parameters).join(", ");
    refuse(`the game sets several values for ${names}`, "choose one with params");
  }
  return outputs;
}

/** @param {Job} job */
function only(job) {
  const [output] = outputsOf(job);
  if ("field" in output) {
    refuse("a record has no statistics of its own", "ask about one field, as in `(ROLL).hits`");
  }
  if ("value" in output) refuse("this is a figure, and no roll", "ask for it with figure()");
  return output;
}

/** @param {Parameters<typeof jobOf>} request */
const answer = (...request) => only(jobOf(...request));

const randomSeed = () => String(randomBytes(8).readBigUInt64LE());

const randomRoll = () => ({ times: 1, seed: randomSeed() });

/** @type {Api["table"]} */
export const table = (formula, options = {}) =>
  answer("table", [formula], options, ["from", "to", "exact"]);

/** @type {Api["prob"]} */
export const prob = (formula, options = {}) =>
  answer("prob", [formula], options, ["outcome", "eq", "atLeast", "atMost", "exact"]);

/** @type {Api["mode"]} */
export const mode = (formula, options = {}) => answer("mode", [formula], options, []);

/** @type {Api["mean"]} */
export const mean = (formula, options = {}) => answer("mean", [formula], options, ["exact"]);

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
  answer("roll", [formula], options, ["times", "seed"], randomRoll());

/** @type {Api["outcomes"]} */
export function outcomes(formula, options = {}) {
  const table = answer("table", [formula], options, ["exact"]);
  /** @param {Record<string, unknown>} row */
  const named = ({ total, total_fraction, total_text, ...rest }) => {
    const digits = total_fraction ?? total_text;
    return { outcome: total, ...(digits ? { outcome_text: digits } : {}), ...rest };
  };
  return { ...table, rows: table.rows.map(named) };
}

/** @type {Api["play"]} */
export function play(formula, options = {}) {
  const job = jobOf("roll", [formula], options, ["seed"], randomRoll());
  const { totals, outcomes = totals, details, moves = [[]], ...rest } = only(job);
  const { total_fractions, totals_text, outcomes_text, ...common } = rest;
  const [digits] = outcomes_text ?? total_fractions ?? totals_text ?? [];
  const played = { outcome: outcomes[0], detail: details[0], moves: moves[0], dice: diceOf(job) };
  return { ...common, ...played, ...(digits ? { outcome_text: digits } : {}) };
}

/** @type {Api["choose"]} */
export const choose = (formula, options = {}) =>
  outputsOf(jobOf("choose", [formula], options, ["exact"]));

/** @type {Api["figure"]} */
export function figure(formula, options = {}) {
  const [output] = outputsOf(jobOf("mean", [formula], options, ["exact"]));
  if (!("value" in output)) {
    refuse("this is a roll, and no figure", "put it inside `mean(…)` or `prob(…)`");
  }
  return output;
}

/** @type {Api["find"]} */
export function find(line, options = {}) {
  const job = jobOf("find", line === null ? [] : [line], options, ["over", "top", "exact"]);
  return parse(render(job)).outputs;
}

/** @type {Api["sample"]} */
export function sample(question, formula, plays, options = {}) {
  if (!Object.hasOwn(SAMPLED, question)) {
    refuse("this question cannot be sampled", `ask one of ${Object.keys(SAMPLED).join(", ")}`);
  }
  const preset = { samples: count(plays, "the number of plays"), seed: randomSeed() };
  return answer(question, [formula], options, [...SAMPLED[question], "seed"], preset);
}

/** @type {Api["rollsIn"]} */
export const rollsIn = (game) =>
  outline(text(game, "a game"), "", true).rolls.map(({ label, formula }) => ({ label, formula }));

/** @type {Api["run"]} */
export function run(program, options = {}) {
  const given = readOptions(options, ["exact", "maxSeconds", "maxMemory"]);
  const sources = [text(program, "a program")];
  return { warnings: [], ...parse(render({ ...given, question: "run", sources })) };
}
