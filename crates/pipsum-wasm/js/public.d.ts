/** A total. It is a bigint only when it is whole and past 2^53; `NAME_text` then has its digits. */
export type Total = number | bigint;

/** A number that is read exactly: `3`, `1.5`, `"3/2"`, `10n ** 18n`. */
export type Amount = number | bigint | string;

/** A dice roller whose reading of a formula is wanted where the rollers disagree. */
export type Dialect = "roll20" | "foundry" | "avrae" | "rpg-dice-roller";

/** Work past either limit ends with a {@link LimitError}. */
export interface Limits {
  /** 60 unless given. */
  maxSeconds?: number;
  /** In bytes; 2 GiB unless given. */
  maxMemory?: number;
}

/** How a formula is read. */
export interface RollOptions extends Limits {
  /** The text of a file, whose defs and `set` lines the formula may use. */
  game?: string;
  /** Adds `choices` to the answer. */
  choices?: boolean;
  dialect?: Dialect;
  /** The value of each `@name`. A string is a formula such as `"1d8"`, or the label of a choice. */
  params?: Record<string, Value>;
}

/**
 * An array is a list. A Set, or a Map from items to their counts, is a pool. Any other object is a
 * record, whose fields `@name.field` reads. A string inside one of those is text, whatever it holds.
 */
export type Value = Amount | boolean | object;

/** Text as the whole value of a parameter. */
export function asText(text: string): object;

/** A roll inside an array or an object. It is rolled anew at each use. */
export function asRoll(formula: string): object;

/** The arithmetic to use. */
export interface Exactness {
  /**
   * `true` adds fractions or refuses, and `false` uses floating point. Otherwise the arithmetic is
   * exact where that is cheap.
   */
  exact?: boolean;
}

/** What every answer has. */
export interface Output {
  label: string;
  /** Whether the figures were computed exactly. */
  exact: boolean;
  /** Where the figures are only bounded: how far the truth may be from any of them. */
  error_bound?: number;
}

/** What every answer about a formula has. */
export interface RollOutput extends Output {
  /** The roll in words. */
  reading: string;
  /** What the reader should know, such as that a dialect reads the formula differently. */
  notes: string[];
  /** With `choices: true`: what each `best` and `least` chose. */
  choices?: Strategy[];
}

/** A number, text, a record of those, or a list. */
export type Outcome = Total | string | { [field: string]: Total | string } | Outcome[];

/** One choice of a formula. A value that is not a small whole number is spelled as in a formula. */
export interface Strategy {
  /** Its text. */
  choice: string;
  /** The names that make up a situation. */
  names: string[];
  rows: {
    situation: Record<string, number | string>;
    /** The text of the option taken, and its place among those on offer, from 0. */
    option: string;
    place: number;
    /** What each `for` of the choice picked. */
    picks: Record<string, number | string>;
  }[];
}

/**
 * A chance from 0 to 1. One too small for a double has its digits in `NAME_text`, and `exact: true`
 * adds `NAME_fraction` in lowest terms.
 */
export type Chance<Name extends string> = Record<Name, number> &
  Partial<Record<`${Name}_text` | `${Name}_fraction`, string>>;

/** One possible total and its chance. */
export interface Row {
  total: Total;
  /** For a total that is not whole. */
  total_fraction?: string;
  p: number;
  /** The digits of a chance too small for a double, such as `"2.87e-18430"`. */
  p_text?: string;
  /** With `exact: true`: the ways to roll this total, out of the table's denominator. */
  count?: string;
}

/** Rows in rising order. `beyond` is the chance of the totals that an endless table leaves out. */
export interface Table<Of = Row> extends Output, Chance<"beyond"> {
  rows: Of[];
  denominator?: string;
}

/** One possible outcome and its chance. A record has every field that occurs. */
export interface OutcomeRow extends Pick<Row, "p" | "p_text" | "count"> {
  outcome: Outcome;
  /** The outcome in full, if it has a number that a double cannot hold. */
  outcome_text?: string;
}

/** Numbers first, then text in the order first written, then records. */
export type Outcomes = Table<OutcomeRow> & RollOutput;

/** A die that was rolled, or a card that was drawn. */
export interface RolledDie {
  /** How many faces the die has, or cards the deck had. */
  sides: Total;
  /** Each face that it showed: several if it was rerolled or compounded. */
  faces: Outcome[];
  /** What it came to after its modifiers, before any scoring. */
  value: Outcome;
  /** False if a modifier such as `kh3` dropped this die. */
  kept: boolean;
  exploded: boolean;
}

/** One line of a played game. Any of its three texts may be empty. */
export interface Move {
  call: string;
  dice: string;
  choice: string;
}

/** One random roll. */
export interface Played extends RollOutput, Pick<OutcomeRow, "outcome" | "outcome_text"> {
  /** The formula with its dice filled in. */
  detail: string;
  /** Empty unless the roll is a game. */
  moves: Move[];
  /** In the order first rolled; null if they showed more than 10,000 faces. */
  dice: RolledDie[] | null;
  seed: string;
}

/** The most likely outcomes. */
export interface Modes<Of extends Outcome = Total> extends RollOutput {
  /** The first of them. */
  mode: Of;
  /** Every tie. Those of a roll of numbers come as inclusive ranges. */
  modes: [Of] extends [Total] ? [Total, Total][] : Of[];
}

/** The average total. */
export interface Mean extends RollOutput {
  mean: number;
  mean_fraction?: string;
}

/** `min` and `max` are null where their status says why; `median` and `mode` where undecided. */
export interface Stats extends Mean {
  min: Total | null;
  max: Total | null;
  min_status?: "endless" | "unknown";
  max_status?: "endless" | "unknown";
  /** Beside an unknown end: a number that no total passes, if one is known. */
  min_bound?: Total;
  max_bound?: Total;
  variance: number;
  variance_fraction?: string;
  sd: number;
  median: Total | null;
  mode: Total | null;
}

/** A total that was searched for, and the chance actually reached there. */
export interface Threshold extends RollOutput, Chance<"p"> {
  total: Total;
  total_fraction?: string;
}

/** The chances that the first roll is higher, equal and lower. */
export interface Versus extends RollOutput, Chance<"win" | "tie" | "lose"> {}

/** Random rolls. */
export type Rolls<Of extends Outcome = Total> = RollOutput & {
  /** Each roll die by die. */
  details: string[];
  /** Of a game: each play move by move. */
  moves?: Move[][];
  /** From 10 rolls on: how often each outcome came up. */
  tally?: { outcome: Of; count: number }[];
  /** Gives the same rolls again, here and on the command line. */
  seed: string;
} & ([Of] extends [Total] ? { totals: Total[] } : { outcomes: Of[] });

/**
 * Every outcome of a roll with its chance, or the totals between `from` and `to`. The rows of a roll
 * that can give text or a record have an `outcome` in place of `total`: say `table<Outcome>(…)`.
 */
export function table<Of extends Outcome = Total>(
  formula: string,
  options?: RollOptions & Exactness & { from?: Amount; to?: Amount },
): Table<[Of] extends [Total] ? Row : OutcomeRow> & RollOutput;

/** What a chance is asked of. */
export interface Sought {
  eq?: Amount;
  atLeast?: Amount;
  atMost?: Amount;
  /** Text such as `"hit"`, or a record such as `"hits: 2, crits: 1"`. */
  outcome?: string;
}

/** The chance of a total or a range; with neither, of a yes/no formula like `d20+5 >= 15`. */
export function prob(
  formula: string,
  options?: RollOptions & Exactness & Sought,
): RollOutput & Chance<"p">;

/** As {@link table}, but a total is called `outcome` too. */
export function outcomes(formula: string, options?: RollOptions & Exactness): Outcomes;

/** Rolls once, whatever the roll comes to, and gives each die. */
export function play(formula: string, options?: RollOptions & { seed?: Amount }): Played;

/** The rolls of a file, to ask about with the option `game`. One with no label goes by its text. */
export function rollsIn(game: string): { label: string; formula: string }[];

/** The most likely outcomes. */
export function mode<Of extends Outcome = Total>(formula: string, options?: RollOptions): Modes<Of>;

/** The mean alone, which for a large game is far quicker than `stats`. */
export function mean(formula: string, options?: RollOptions & Exactness): Mean;

/** The range, mean, variance, deviation, median and mode. */
export function stats(formula: string, options?: RollOptions & Exactness): Stats;

/** The smallest total t with P(total <= t) >= `chance`, which is like `0.65`, `"65%"` or `"13/20"`. */
export function quantile(
  formula: string,
  chance: Amount,
  options?: RollOptions & Exactness,
): Threshold;

/** The highest total t with P(total >= t) >= `chance`: which DC succeeds that often. */
export function target(
  formula: string,
  chance: Amount,
  options?: RollOptions & Exactness,
): Threshold;

/** How one roll fares against another. */
export function versus(first: string, second: string, options?: RollOptions & Exactness): Versus;

/** Rolls the dice, once unless `times` is given. */
export function roll<Of extends Outcome = Total>(
  formula: string,
  options?: RollOptions & { times?: number; seed?: Amount },
): Rolls<Of>;

/** One option of a choice. */
export interface WeighedOption extends Mean {
  /** Its label, or what a `for` picked, or else its formula. */
  option: string;
  /** The field that the mean is of, if the choice is made `by:` one. */
  field?: string;
  /** How much worse its mean is than that of the best. */
  loss: number;
  loss_fraction?: string;
}

/** The options of the first `best` or `least` that the roll meets, best first. */
export function choose(formula: string, options?: RollOptions & Exactness): WeighedOption[];

/** A number that is known before any die is rolled. */
export interface Figure extends RollOutput {
  value: number;
  value_fraction?: string;
  /** The digits of a value too small for a double. */
  value_text?: string;
}

/** The value of a formula that is made of `prob`, `mean`, `variance` and `distance`. */
export function figure(formula: string, options?: RollOptions & Exactness): Figure;

/**
 * The best combinations for a line such as `"find least abs(mean((@n)d6) - 20)"`, or with null for
 * the game's own. For `find a == b` there is one, whose `value` is that of the parameter.
 */
export function find(
  line: string | null,
  options?: RollOptions &
    Exactness & {
      /** Names to vary besides the game's `set` lines: numbers, or a string as in such a line. */
      over?: Record<string, (number | bigint)[] | string>;
      /** 10 unless given. */
      top?: number;
    },
): (Figure & { parameters: Record<string, Total | string> })[];

/** A figure and the ends of its 95% interval, which are null if the plays give none. */
export type Estimate<Name extends string, Of = number> = Record<Name, Of> &
  Record<`${Name}_low` | `${Name}_high`, Of | null>;

/** The answer to each question that can be sampled. */
export interface Estimates {
  table: { rows: (({ total: Total } | { outcome: Outcome }) & Estimate<"p">)[] };
  prob: Estimate<"p">;
  mean: Estimate<"mean">;
  stats: Estimate<"mean" | "variance" | "sd"> &
    Estimate<"median", Total> &
    Record<"min_seen" | "max_seen" | "mode_seen", Total>;
}

/** Estimates from random plays, for a game that is too large to solve. */
export function sample<Question extends keyof Estimates>(
  question: Question,
  formula: string,
  plays: number,
  options?: RollOptions & { seed?: Amount } & (Question extends "prob" ? Sought : unknown),
): Estimates[Question] & RollOutput & { samples: number; seed: string };

/** One `output` of an AnyDice program. */
export interface ProgramOutput extends Table {
  /** Whether the explode depth or the function depth cut short something that it came from. */
  cut_short: boolean;
}

/** The outputs of an AnyDice program, and warnings such as that a depth limit cut one short. */
export function run(
  program: string,
  options?: Limits & Exactness,
): { outputs: ProgramOutput[]; warnings: string[] };

/** A stretch of text, as `slice` counts, and what to put in its place. */
export interface Edit {
  start: number;
  end: number;
  replacement: string;
}

/** Why there is no answer. The message may quote the input, so treat it as untrusted text. */
export class PipsumError extends Error {
  /** A name for the cause that stays the same in later releases, such as `"time-limit"`. */
  readonly code: string;
  /** Whether the span is in the text of the game. */
  readonly inGame: boolean;
  /** What to write or ask instead. */
  readonly help?: string;
  /** The part of the text that is at fault, as `slice` counts. */
  readonly span?: { start: number; end: number };
  /** A change that mends the text, where the intention is plain. */
  readonly edit?: Edit;
  /** A change for each thing that the text may mean. With just one, it is `edit` too. */
  readonly edits: Edit[];
  /** Which text the span is in: 1 for the second roll of {@link versus}, else 0. */
  readonly source?: number;
}

/** The input is wrong. */
export class InputError extends PipsumError {}

/** The input is past a limit on time, memory or size. */
export class LimitError extends PipsumError {}
