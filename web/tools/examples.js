// The examples of the manual, as states that the page can open.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { deflateSync } from "node:zlib";

/** @typedef {Partial<import("../src/state/state").State>} Example */

const QUESTIONS = /^(table|prob|mean|stats|mode|quantile|target|versus|roll|run|choose)$/;
/** The flags that take a value. The page has a control for some, and no use for the others. */
const VALUED =
  "set file dialect at-least at-most eq view from to format plot times seed sample top when digits mod max-seconds max-memory";
/** A file's own rolls, which those of a command replace. */
const LABELLED_ROLLS = /^".*(\n[ \t].*)*\n?/gm;

/** @param {Example} example */
export const linkTo = (example) =>
  `../#v1.${deflateSync(JSON.stringify(example)).toString("base64url")}`;

/** @param {string} path From the root of the repository. */
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8").trimEnd();

/**
 * The chance that `prob` asks for, where the page's box for "at least" cannot ask it.
 * @param {string} roll
 * @param {Record<string, string | undefined>} flags
 */
function asTest(roll, { "at-least": low, "at-most": high, eq }) {
  if (low && high) return `let x = ${roll}; x >= ${low} and x <= ${high}`;
  // With nothing else to ask, `prob` compares the total where a line would count dice.
  const touches = !low && !high && !eq && /^[^\s<>=]+[<>=]+\d+$/.test(roll);
  return touches ? roll.replace(/[<>=]+/, " $& ") : roll;
}

/** @param {string} command Without its prompt. @returns {Example | undefined} */
export function exampleOfCommand(command) {
  const words = [...command.matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)];
  const [program, ...args] = words.map(
    ([, single, double, bare]) => single ?? double ?? bare ?? "",
  );
  if (program !== "pipsum") return undefined;
  const question = QUESTIONS.test(args[0] ?? "") ? args.shift() : "table";
  const valued = VALUED.split(" ").map((name) => [
    name,
    { type: "string", multiple: name === "set" },
  ]);
  const { values, positionals } = parseArgs({
    args,
    options: Object.fromEntries(valued),
    strict: false,
  });
  const flags = /** @type {Record<string, string | undefined>} */ (values);
  if (question === "run") return { language: "anydice", text: read(positionals[0] ?? "") };

  let rolls = positionals;
  if (question === "quantile" || question === "target") rolls = rolls.slice(0, -1);
  if (question === "prob") rolls = rolls.map((roll) => asTest(roll, flags));
  if (question === "mode" && rolls.length && rolls.every((roll) => /^\d+$/.test(roll))) {
    rolls = [rolls.map((faces) => `d${faces}`).join(" + ")];
  }
  const file = flags.file ? read(flags.file) : "";
  const rules = rolls.length ? file.replace(LABELLED_ROLLS, "").trimEnd() : file;
  const settings = /** @type {string[]} */ (values.set ?? []);
  const [low, high] = [flags["at-least"], flags["at-most"]];
  const implied =
    question === "target"
      ? "at-least"
      : question === "quantile" || (high && !low)
        ? "at-most"
        : undefined;
  return /** @type {Example} */ ({
    text: [rules, rolls.join("\n")].filter(Boolean).join("\n\n"),
    dialect: flags.dialect,
    parameters: settings.map((setting) => setting.split(/=(.*)/s, 2)),
    view: /^at-/.test(flags.view ?? "") ? flags.view : implied,
    atLeast: high ? undefined : low,
    fractions: values.exact,
    samples: flags.sample && Number(flags.sample),
  });
}

/** A whole file or program, and not a grammar. @param {string} text @returns {Example | undefined} */
export function exampleOfBlock(text) {
  if (/^(output|function:) /m.test(text)) return { language: "anydice", text };
  return /^(#|"|(def|set|dialect) +\w)/.test(text) ? { text } : undefined;
}
