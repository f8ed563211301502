// What the worker hands to the page.

import type { View } from "../state/state";

/** A chance or a mean. */
export interface Figure {
  value: number;
  /** The digits of a chance that is too small for `value`. */
  tiny?: string;
  fraction?: string;
  /** How far the truth may be from `value`, if that is only a bound. */
  slack?: number;
  /** Set only where a chance is known to be 1, and not merely rounded to it. */
  isCertain?: boolean;
}

/** What is said about each roll or output, whatever its figures. */
export interface Heading {
  label: string;
  reading?: string;
  notes: string[];
  isExact: boolean;
  isCutShort: boolean;
  isYesOrNo: boolean;
  /** Whether its outcomes are text or records. Their rows stand at 0, 1, 2 and so on. */
  isNamed: boolean;
}

export interface Summary {
  mean: Figure;
  deviation: number;
  /** Absent where it could not be decided. */
  mode?: string;
  /** The ends of each run of totals that tie for the mode. Absent where ties are not known. */
  ties?: [string, string][];
  /** Absent where the totals never end, or their end is not known. */
  min?: string;
  max?: string;
  /** Both ends in words. */
  range: string;
}

/** One table in columns, which cross from the worker quickly however long they are. */
export interface Series extends Heading {
  summary?: Summary;
  isBinned: boolean;
  /** The lowest and highest total of each row, above the origin. They differ only for bins. */
  from: Float64Array;
  to: Float64Array;
  /** By row: the totals that `from` and `to` cannot spell, and the chances below a double's range. */
  names: Map<number, string>;
  tiny: Map<number, string>;
  chances: Record<View, Float64Array>;
  slack: Record<View, number>;
  /** The chance of the totals that an endless table leaves out. */
  beyond?: Figure;
  /** The ways to roll below each row and then below the end, and the ways to roll anything. */
  ways?: { before: bigint[]; all: bigint; denominator: bigint; isCumulative: boolean };
}

export interface Tables {
  kind: "tables";
  series: Series[];
  /** How many there are, with those left out of `series`. */
  count: number;
  /** Not 0 only where totals are so large and close together that doubles would merge them. */
  origin: bigint;
  remarks: string[];
}

export interface Sweep {
  kind: "sweep";
  names: string[];
  /** Every combination of the named parameters' values. */
  values: (number | bigint | string)[][];
  /** A roll with named outcomes has one for each outcome, whose chances stand for means. */
  rolls: Heading[];
  /** How many there are, with those left out of `rolls`. */
  count: number;
  /** Roll by roll, and within a roll in the order of `values`. */
  means: Figure[];
  remarks: string[];
}

export type Overview = Tables | Sweep;

/** Why a task has no result. */
export interface Problem {
  message: string;
  help?: string;
  /** Whether the input is wrong, so that trying again cannot help. */
  isInput?: boolean;
  /** The index of the roll at fault, and the place in it or in the program. */
  source?: number;
  span?: { start: number; end: number };
  /** A change that mends it, placed as `span` is. */
  edit?: { start: number; end: number; replacement: string };
  parameter?: string;
  calls?: string[];
}
