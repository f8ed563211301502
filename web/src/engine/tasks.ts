// What the worker can be asked to do.

import {
  looksLikeProgram,
  parametersIn,
  parametersInGame,
  parse,
  render,
  rollsInGame,
} from "../../../crates/pipsum-wasm/js/engine.js";
import { LimitError, PipsumError } from "../../../crates/pipsum-wasm/js/errors.js";
import type { Job } from "../../../crates/pipsum-wasm/js/job";
import type { View } from "../state/state";
import { type Answer, figureOf, MOST_SERIES, tablesOf } from "./answers";
import { chanceAtPlace } from "./chances";
import {
  type Column,
  parameterColumns,
  thresholdChanceColumns,
  thresholdColumn,
  viewColumns,
  withColumns,
} from "./csv";
import type { Figure, Overview } from "./model";
import { isGame, type Query, rollsIn } from "./query";
import { sweepOf } from "./sweeps";

/** A roll with more totals comes in bins. */
const MOST_ROWS = 20_000;
/** A browser ends the whole page when JavaScript's own memory runs out. */
const MOST_JSON = 100e6;
const MOST_PARAMETERS = 50;
/** Nobody asked for the comparison of two rolls, so it must not keep them waiting. */
const VERSUS_SECONDS = 2;
/** Nor for the ties of a mode, or the proof that a yes is certain. */
const DETAIL_SECONDS = 0.5;

const rollsOf = ({ game, sources }: Query) => (game ? rollsInGame(game) : sources);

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

/** The outputs for a detail that the page can do without, if they come quickly. */
function askBriefly(job: Job): Answer[] | undefined {
  try {
    return ask({ ...job, maxSeconds: DETAIL_SECONDS }).outputs;
  } catch (error) {
    if (error instanceof PipsumError) return undefined;
    throw error;
  }
}

/** Ranges of totals do not show which totals tie. */
function addTies(query: Query, outputs: Answer[]): void {
  const isWanted = ({ bins, mode }: Answer) => bins && mode !== undefined && mode !== null;
  if (query.question !== "table" || !outputs.slice(0, MOST_SERIES).some(isWanted)) return;
  const found = askBriefly({ ...query, question: "mode" });
  outputs.forEach((answer, index) => {
    if (isWanted(answer)) answer.modes = found?.[index]?.modes;
  });
}

function tableColumns(query: Query, outputs: Answer[], view: View, threshold?: string): Column[] {
  const { series, origin } = tablesOf(outputs, [], outputs.length);
  const columns = viewColumns(series, view);
  if (!threshold) return columns;
  const chances =
    query.question === "run"
      ? series.map((one) => chanceAtPlace(one, Number(BigInt(threshold) - origin), "at-least"))
      : tasks.chances(query, threshold, false);
  return [...columns, thresholdColumn(threshold), ...thresholdChanceColumns(series, chances)];
}

/** The CSV of a sweep with a threshold. A yes/no roll has its chance of yes, and no threshold. */
function sweptChances(job: Job, outputs: Answer[], threshold: string): string {
  const linesFor = (low: string) => render({ ...job, question: "prob", low }).split("\n");
  const perRoll = outputs.length / rollsOf(job).length;
  const rolls = rollsOf(job).map((_, roll) =>
    outputs.slice(roll * perRoll, (roll + 1) * perRoll).every((answer) => answer.yes_or_no),
  );
  const asked = linesFor(threshold);
  const ofYes = rolls.includes(true) ? linesFor("1") : [];
  // Lines of the two can be mixed only under the same header.
  const isYesOrNo = (index: number) => ofYes[0] === asked[0] && rolls[Math.floor(index / perRoll)];
  const lines = asked.map((line, at) => (isYesOrNo(at - 1) ? ofYes[at] : line));
  const { name, cells } = thresholdColumn(threshold);
  const thresholds = outputs.map((_, index) => (isYesOrNo(index) ? "" : String(cells)));
  return withColumns(lines.join("\n"), [{ name, cells: thresholds }]);
}

export const tasks = {
  inspect(text: string): { parameters: string[]; isProgram: boolean } {
    const names = isGame(text)
      ? parametersInGame(text)
      : rollsIn(text).flatMap(({ formula }) => parametersIn(formula));
    const distinct = new Map(names.map((name) => [name.toLowerCase(), name]));
    return {
      parameters: [...distinct.values()].slice(0, MOST_PARAMETERS),
      // A roll's comment may well hold the word "output", and a program's comment or text a `#`.
      isProgram: looksLikeProgram(text.replace(/(\\[^\\]*\\|"[^"\n]*")|#.*/g, "$1")),
    };
  },

  overview(query: Query, exact?: true): Overview {
    const job = { ...query, exact, mostRows: MOST_ROWS };
    const { outputs, warnings = [] } = ask(job);
    if (!outputs[0]?.parameters) {
      addTies(query, outputs);
      return tablesOf(outputs, warnings);
    }
    const mayBeCertain = !exact && outputs.some((one) => one.yes_or_no && one.mean === 1);
    const proven = mayBeCertain ? askBriefly({ ...job, exact: true }) : undefined;
    return sweepOf(proven ?? outputs, rollsOf(query).length);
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

  /** `threshold` is the total in "chance of at least", where the page shows that chance. */
  csv(query: Query, view: View, threshold?: string, exact?: true): Blob {
    const { outputs } = ask({ ...query, exact, mostRows: MOST_ROWS });
    const job: Job = { ...query, exact, mostRows: MOST_ROWS, format: "csv" };
    const swept = Object.keys(outputs[0]?.parameters ?? {});
    const csv = swept.length && threshold ? sweptChances(job, outputs, threshold) : render(job);
    const columns = [
      ...(swept.length ? [] : tableColumns(query, outputs, view, threshold)),
      ...parameterColumns(query.settings ?? [], swept),
    ];
    return new Blob([withColumns(csv, columns)], { type: "text/csv" });
  },
};

export type Tasks = typeof tasks;
