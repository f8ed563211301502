// What the worker can be asked to do.

import {
  looksLikeProgram,
  parametersIn,
  parse,
  render,
} from "../../../crates/pipsum-wasm/js/engine.js";
import { LimitError } from "../../../crates/pipsum-wasm/js/errors.js";
import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { type Answer, figureOf, sweepOf, tablesOf } from "./answers";
import type { Figure, Overview } from "./model";
import { type Query, rollsIn } from "./query";

/** A roll with more totals comes in bins. */
const MOST_ROWS = 20_000;
/** A browser ends the whole page when JavaScript's own memory runs out. */
const MOST_JSON = 100e6;
const MOST_PARAMETERS = 50;
/** Nobody asked for the comparison of two rolls, so it must not keep them waiting. */
const VERSUS_SECONDS = 2;

function ask(job: Job) {
  const json = render(job);
  if (json.length > MOST_JSON) {
    const help = "ask a smaller question, or use the command line";
    throw Object.assign(new LimitError("the answer is too long for this page to show"), { help });
  }
  return parse<Answer>(json);
}

/** Adds fractions where they are wanted, or needed to tell 1 from nearly 1, and can be had. */
function askFigures(job: Job, names: string[], wantsFractions = false): Figure[] {
  const figures = (outputs: Answer[]) =>
    outputs.flatMap((answer) => names.map((name) => figureOf(answer, name)));
  const { outputs } = ask(job);
  const rough = figures(outputs);
  const mayBeCertain =
    rough.some(({ value }) => value === 1) && outputs.every(({ exact }) => exact);
  try {
    return wantsFractions || mayBeCertain ? figures(ask({ ...job, exact: true }).outputs) : rough;
  } catch (error) {
    if (error instanceof LimitError) return rough;
    throw error;
  }
}

export const tasks = {
  inspect(text: string): { parameters: string[]; isProgram: boolean } {
    const names = rollsIn(text).flatMap(({ formula }) => parametersIn(formula));
    const distinct = new Map(names.map((name) => [name.toLowerCase(), name]));
    return {
      parameters: [...distinct.values()].slice(0, MOST_PARAMETERS),
      // A roll's comment may well hold the word "output", and a program's comment or text a `#`.
      isProgram: looksLikeProgram(text.replace(/(\\[^\\]*\\|"[^"\n]*")|#.*/g, "$1")),
    };
  },

  overview(query: Query, exact?: true): Overview {
    const { outputs, warnings = [] } = ask({ ...query, exact, mostRows: MOST_ROWS });
    return outputs[0]?.parameters
      ? sweepOf(outputs, query.sources.length)
      : tablesOf(outputs, warnings);
  },

  chances(query: Query, atLeast: string, wantsFractions: boolean): Figure[] {
    return askFigures({ ...query, question: "prob", low: atLeast }, ["p"], wantsFractions);
  },

  versus(query: Query): Figure[] {
    return askFigures({ ...query, question: "versus", maxSeconds: VERSUS_SECONDS }, [
      "win",
      "tie",
      "lose",
    ]);
  },

  file(job: Job): Blob {
    const type = job.format === "svg" ? "image/svg+xml" : "text/csv";
    return new Blob([render({ ...job, mostRows: MOST_ROWS })], { type });
  },
};

export type Tasks = typeof tasks;
