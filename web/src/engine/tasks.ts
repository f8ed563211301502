// What the worker can be asked to do.

import {
  looksLikeProgram,
  parametersIn,
  parametersInGame,
  parse,
  render,
  rollsInGame,
} from "../../../crates/pipsum-wasm/js/engine.js";
import { LimitError } from "../../../crates/pipsum-wasm/js/errors.js";
import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { sameName, type View } from "../state/state";
import { figureOf, MOST_SERIES, tablesOf, throwOf } from "./answers";
import { chanceAt, isLabelled, rowFrom } from "./chances";
import {
  type Column,
  parameterColumns,
  thresholdChanceColumns,
  thresholdColumn,
  viewColumns,
  withColumns,
} from "./csv";
import type { Answer, Answers, FigureName } from "./json";
import type { Chart, Figure, Overview, RollStrategies, Throw } from "./model";
import { isGame, type Query, rollsIn } from "./query";
import { sweepOf } from "./sweeps";

/** A roll with more totals comes in bins. */
const MOST_ROWS = 20_000;
/** A browser ends the whole page when JavaScript's own memory runs out. */
const MOST_JSON = 100e6;
const MOST_PARAMETERS = 50;
/** Nobody asked for the comparison of two rolls, so it must not keep them waiting. */
const VERSUS_SECONDS = 2;
/** A sweep is rolled for its first values only. */
const MOST_THROWS = 12;

const rollsOf = ({ game, sources }: Query) => (game ? rollsInGame(game) : sources);

const parametersOf = (formulas: string[], game?: string) =>
  game ? parametersInGame(game, formulas) : formulas.flatMap(parametersIn);

/** The query for the rolls at these places alone. */
function narrowed(query: Query, places: number[]): Query {
  const all = rollsOf(query);
  if (places.length === all.length) return query;
  const sources = places.flatMap((place) => all[place] ?? []);
  const used = parametersOf(sources, query.game);
  const isUsed = (setting: string) =>
    used.some((name) => sameName(name, setting.split("=")[0] ?? ""));
  return { ...query, sources, settings: query.settings?.filter(isUsed) };
}

function ask(job: Job): Answers {
  const json = render({ ...job, format: "page" });
  if (json.length > MOST_JSON) {
    const help = "ask a smaller question, or use the command line";
    throw Object.assign(new LimitError("the answer is too long for this page to show"), { help });
  }
  return parse<Answer, Chart>(json);
}

/** With fractions, if they are wanted and can be had. */
function askFigures(job: Job, names: FigureName[], wantsFractions = false): Figure[] {
  const figures = (exact?: true) =>
    ask({ ...job, exact }).outputs.flatMap((answer) => names.map((name) => figureOf(answer, name)));
  try {
    if (wantsFractions) return figures(true);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
  }
  return figures();
}

function tableColumns(query: Query, answers: Answers, view: View, threshold?: string): Column[] {
  const { series } = tablesOf(answers, Infinity);
  const columns = viewColumns(series, view);
  if (!threshold) return columns;
  const labelled = series.filter(isLabelled).map(({ source }) => source);
  const chances =
    query.question === "run"
      ? series.map((one) => chanceAt(one, rowFrom(one, BigInt(threshold)), "at-least"))
      : tasks.chances(query, threshold, false, labelled);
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
      ? parametersOf(rollsInGame(text), text)
      : parametersOf(rollsIn(text).map(({ formula }) => formula));
    const distinct = new Map(names.map((name) => [name.toLowerCase(), name]));
    return {
      parameters: [...distinct.values()].slice(0, MOST_PARAMETERS),
      // A roll's comment may well hold the word "output", and a program's comment or text a `#`.
      isProgram: looksLikeProgram(text.replace(/(\\[^\\]*\\|"[^"\n]*")|#.*/g, "$1")),
    };
  },

  overview(query: Query, exact?: true): Overview {
    const answers = ask({ ...query, exact, mostRows: MOST_ROWS });
    const { outputs } = answers;
    return outputs[0]?.parameters ? sweepOf(outputs, rollsOf(query).length) : tablesOf(answers);
  },

  /** The rolls at the places `skipped` have no totals, and leave a gap. A sweep skips none. */
  chances(
    query: Query,
    low: string,
    wantsFractions: boolean,
    skipped: number[],
  ): (Figure | undefined)[] {
    const places = rollsOf(query).map((_, place) => place);
    const asked = places.filter((place) => !skipped.includes(place));
    const job: Job = { ...narrowed(query, asked), question: "prob", low };
    const figures = askFigures(job, ["p"], wantsFractions);
    return skipped.length ? places.map((place) => figures[asked.indexOf(place)]) : figures;
  },

  strategies(query: Query): RollStrategies[] {
    const { outputs } = ask({ ...query, choices: true, mostRows: MOST_ROWS });
    const own = ({ label, shown }: Answer) => ({ label, strategies: shown.strategies });
    return outputs.slice(0, MOST_SERIES).map(own);
  },

  roll(query: Query, place: number, seed: string): Throw[] {
    const job: Job = {
      ...narrowed(query, [place]),
      question: "roll",
      times: 1,
      seed: BigInt(seed),
    };
    return ask(job).outputs.slice(0, MOST_THROWS).map(throwOf);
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
    const answers = ask({ ...query, exact, mostRows: MOST_ROWS });
    const { outputs } = answers;
    const job: Job = { ...query, exact, mostRows: MOST_ROWS, format: "csv" };
    const swept = Object.keys(outputs[0]?.parameters ?? {});
    const csv = swept.length && threshold ? sweptChances(job, outputs, threshold) : render(job);
    const columns = [
      ...(swept.length ? [] : tableColumns(query, answers, view, threshold)),
      ...parameterColumns(query.settings ?? [], swept),
    ];
    return new Blob([withColumns(csv, columns)], { type: "text/csv" });
  },
};

export type Tasks = typeof tasks;
