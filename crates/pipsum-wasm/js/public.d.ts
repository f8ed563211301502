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
  dialect?: Dialect;
  /** The value of each `@name`. */
  params?: Record<string, Amount>;
}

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
export interface Table extends Output, Chance<"beyond"> {
  rows: Row[];
  denominator?: string;
}

/** The most likely totals. */
export interface Modes extends RollOutput {
  /** The smallest of them. */
  mode: Total;
  /** Every tie, as inclusive ranges. */
  modes: [Total, Total][];
}

/** `min` and `max` are null where their status says why; `median` and `mode` where undecided. */
export interface Stats extends RollOutput {
  min: Total | null;
  max: Total | null;
  min_status?: "endless" | "unknown";
  max_status?: "endless" | "unknown";
  /** Beside an unknown end: a number that no total passes, if one is known. */
  min_bound?: Total;
  max_bound?: Total;
  mean: number;
  mean_fraction?: string;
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
export interface Rolls extends RollOutput {
  totals: Total[];
  /** Each roll die by die. */
  details: string[];
  /** Gives the same rolls again, here and on the command line. */
  seed: string;
}

/** Every total of a roll with its chance, or those between `from` and `to`. */
export function table(
  formula: string,
  options?: RollOptions & Exactness & { from?: Amount; to?: Amount },
): Table & RollOutput;

/** The chance of a total or a range; with neither, of a yes/no formula like `d20+5 >= 15`. */
export function prob(
  formula: string,
  options?: RollOptions & Exactness & { eq?: Amount; atLeast?: Amount; atMost?: Amount },
): RollOutput & Chance<"p">;

/** The most likely totals. */
export function mode(formula: string, options?: RollOptions): Modes;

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
export function roll(
  formula: string,
  options?: RollOptions & { times?: number; seed?: Amount },
): Rolls;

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

/** Why there is no answer. The message may quote the input, so treat it as untrusted text. */
export class PipsumError extends Error {
  /** What to write or ask instead. */
  readonly help?: string;
  /** The part of the text that is at fault, as `slice` counts. */
  readonly span?: { start: number; end: number };
  /** A change that mends the text, where the intention is plain. */
  readonly edit?: { start: number; end: number; replacement: string };
  /** Which text the span is in: 1 for the second roll of {@link versus}, else 0. */
  readonly source?: number;
}

/** The input is wrong. */
export class InputError extends PipsumError {}

/** The input is past a limit on time, memory or size. */
export class LimitError extends PipsumError {}
