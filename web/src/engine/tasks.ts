// What the worker can be asked to do.

import { looksLikeProgram, outline, parse, render } from "../../../crates/pipsum-wasm/js/engine.js";
import { InputError, LimitError } from "../../../crates/pipsum-wasm/js/errors.js";
import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { sameName } from "../state/state";
import { describeParameters, figureOf, MOST_SERIES, meanOf, tablesOf, throwOf } from "./answers";
import type { Answer, Answers, FigureName } from "./json";
import {
  type Figure,
  headingsOf,
  type Inspection,
  type Overview,
  type Ranking,
  type RollStrategies,
  type Search,
  type Throw,
} from "./model";
import type { Query } from "./query";
import { searchOf } from "./search";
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

/** What the page's controls add to a query. */
type Extras = Pick<Job, "exact" | "threshold" | "view">;

let maxSeconds: number | undefined;

/** Sets the time limit of the tasks to come. */
export function allow(seconds: number): void {
  maxSeconds = seconds;
}

const rollsOf = ({ game = "", dialect }: Query) => outline(game, dialect).rolls;

/** The query for the rolls at these places alone. */
function narrowed(query: Query, places: number[]): Query {
  const all = rollsOf(query);
  if (places.length === all.length) return query;
  const rolls = places.flatMap((place) => all[place] ?? []);
  const used = rolls.flatMap(({ parameters }) => parameters);
  const settings = query.settings?.filter(([name]) => used.some((own) => sameName(own, name)));
  return { ...query, sources: rolls.map(({ formula }) => formula), settings };
}

function written({ ownLines: _, ...job }: Job & Query, format: Job["format"]): string {
  return render({ maxSeconds, ...job, format });
}

function ask(job: Job): Answers {
  const json = written(job, "page");
  if (json.length > MOST_JSON) {
    const help = "ask a smaller question, or use the command line";
    throw Object.assign(new LimitError("the answer is too long for this page to show"), { help });
  }
  return parse(json);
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

function optionsOf(query: Query): Answer[] {
  try {
    return ask({ ...query, question: "choose" }).outputs;
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** A `#` starts a roll's comment, which may well hold the word "output". In a program it counts. */
function isProgram(text: string): boolean {
  const code = text.replace(/(\\[^\\]*\\|"[^"\n]*")|#.*/g, "$1");
  const hasVariables = /(^|\\)\s*[A-Z_]+\s*:/m.test(code);
  return looksLikeProgram(hasVariables ? text : code);
}

export const tasks = {
  inspect(text: string, chosenDialect: string): Inspection {
    const { rolls, defaults, dialect, menus, search, filters } = outline(text, chosenDialect);
    const names = [...rolls, search, ...filters].flatMap((item) => item?.parameters ?? []);
    const distinct = new Map(names.map((name) => [name.toLowerCase(), name]));
    return {
      parameters: [...distinct.values()].slice(0, MOST_PARAMETERS),
      defaults,
      dialect,
      menus,
      isSearch: search !== null,
      isProgram: isProgram(text),
    };
  },

  overview(query: Query, extras: Extras = {}): Overview {
    const answers = ask({ ...query, ...extras, mostRows: MOST_ROWS });
    const rolls = rollsOf(query);
    const overview = sweepOf(answers, extras.threshold) ?? tablesOf(answers);
    for (const heading of headingsOf(overview)) {
      const line = rolls[heading.source]?.lines[0];
      heading.line = line && line <= (query.ownLines ?? line) ? line : undefined;
    }
    return overview;
  },

  /** Of tables. The rolls at the places `skipped` have no totals, and leave a gap. */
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
    return places.map((place) => figures[asked.indexOf(place)]);
  },

  search(query: Query): Search {
    return searchOf(query, ask({ ...query, question: "find" }).outputs);
  },

  /** Of the rolls at these places. One that throws dice before it chooses has none. */
  rankings(query: Query, places: number[]): Ranking[] {
    const rolls = rollsOf(query);
    const rankings = new Map<string, Ranking>();
    for (const place of places) {
      for (const answer of optionsOf(narrowed(query, [place]))) {
        const label = [rolls[place]?.label, describeParameters(answer)]
          .filter(Boolean)
          .join(", with ");
        const key = `${place} ${label}`;
        const { option: name = "", field, shown } = answer;
        const worth = (answer.yes_or_no ? "Chance" : "Mean") + (field ? ` of ${field}` : "");
        const ranking = rankings.get(key) ?? { label, worth, options: [] };
        ranking.options.push({ name, mean: meanOf(answer).text, loss: shown.loss ?? "" });
        rankings.set(key, ranking);
      }
    }
    return [...rankings.values()].slice(0, MOST_SERIES);
  },

  /** `when` has conditions such as `pot=100..500`. */
  strategies(query: Query, when: string[]): RollStrategies[] {
    const { outputs } = ask({ ...query, choices: true, when, mostRows: MOST_ROWS });
    const own = ({ label, shown }: Answer) => ({ label, strategies: shown.strategies });
    return outputs.slice(0, MOST_SERIES).map(own);
  },

  roll(query: Query, place: number, seed: string): Throw[] {
    const job: Job = { ...narrowed(query, [place]), question: "roll", times: 1, seed };
    return ask(job).outputs.slice(0, MOST_THROWS).map(throwOf);
  },

  versus(query: Query): Figure[] {
    return askFigures({ ...query, question: "versus", maxSeconds: VERSUS_SECONDS }, [
      "win",
      "tie",
      "lose",
    ]);
  },

  csv(query: Query, extras: Extras): Blob {
    const csv = written({ ...query, ...extras, mostRows: MOST_ROWS }, "csv");
    return new Blob([csv], { type: "text/csv" });
  },
};

export type Tasks = typeof tasks;
