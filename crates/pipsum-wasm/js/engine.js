// The engine behind both the Node package and the web page.

import * as bindings from "../generated/pipsum.js";
import { errorOf, LimitError } from "./errors.js";

export { looksLikeProgram } from "../generated/pipsum.js";

/** @typedef {import("./job.js").Job} Job */

/** WebAssembly memory never shrinks, so an instance that has grown past this is replaced. */
const KEPT_BYTES = 128 << 20;

/** @type {WebAssembly.Module | undefined} */
let compiled;
/** @type {bindings.InitOutput} */
let instance;

/** @param {WebAssembly.Module} module */
export function start(module) {
  compiled = module;
  instance = bindings.initSync({ module });
}

function restart() {
  bindings.__wbg_reset_state();
  instance = bindings.initSync({ module: /** @type {WebAssembly.Module} */ (compiled) });
}

/** JSON would spell half of a character as an escape, which Rust refuses. @param {Job} job */
const written = (job) =>
  JSON.stringify(job, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );

/** The answer as text, in the job's format. @param {Job} job */
export const render = (job) => guarded(() => bindings.answer(written(job)));

/** @type {(job: Job) => import("./public.js").RolledDie[] | null} */
export const diceOf = (job) => parse(guarded(() => bindings.diceOf(written(job))));

/** @type {(game: string, dialect?: string, isChecked?: boolean) => import("./job.js").Outline} */
export const outline = (game, dialect = "", isChecked = false) =>
  JSON.parse(guarded(() => bindings.outline(game, dialect, isChecked)));

/**
 * @template Result
 * @param {() => Result} call
 */
function guarded(call) {
  try {
    return call();
  } catch (cause) {
    if (typeof cause === "string") throw errorOf(cause);
    // A trap leaves the instance in an unknown state.
    restart();
    const error = new LimitError("the engine ran out of memory or failed, and was restarted", {
      cause,
    });
    error.help = "ask a smaller question";
    throw error;
  } finally {
    if (instance.memory.buffer.byteLength > KEPT_BYTES) restart();
  }
}

/** Matches strings too, so that their contents are passed over. */
const BEYOND_DOUBLES =
  /"(\w+)":(\d[\d.]*e-(?:3(?:0[89]|[1-9]\d)|[4-9]\d\d|\d{4,}))(?=[,}])|"[^"\\]*(?:\\.[^"\\]*)*"|(?<=[:,[])(-?\d{16,})(?=[,\]}])/g;
const MAY_BE_BEYOND_DOUBLES = /e-\d{3}|[:,[]-?\d{16,}[,\]}]/;

/**
 * An answer in JSON as objects. Nothing is lost to doubles: a whole number past 2^53 becomes a bigint, and
 * a chance below 1e-307 keeps its digits in a field `NAME_text` beside it.
 * @param {string} json
 */
export function parse(json) {
  if (!MAY_BE_BEYOND_DOUBLES.test(json)) return JSON.parse(json);
  let hasBigints = false;
  const marked = json.replace(BEYOND_DOUBLES, (match, name, tiny, whole) => {
    if (tiny) return `${match},"${name}_text":"${tiny}"`;
    if (!whole || Number.isSafeInteger(Number(whole))) return match;
    hasBigints = true;
    return `{"bigint":"${whole}"}`;
  });
  /** @type {(key: string, value: {bigint?: unknown} | null) => unknown} */
  const revive = (_, value) => (typeof value?.bigint === "string" ? BigInt(value.bigint) : value);
  return JSON.parse(marked, hasBigints ? revive : undefined);
}
