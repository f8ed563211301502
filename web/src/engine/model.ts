// What the worker hands to the page.

import type { View } from "../state/state";

/** A chance or a mean. */
export interface Figure {
  value: number;
  /** As the engine rounds it. */
  text: string;
  /** Every digit, of a chance that is too small for `value` too. */
  digits: string;
  fraction?: string;
  /** How far the truth may be from `value`, if that is only a bound. */
  slack?: number;
}

/** What is said about each roll or output, whatever its figures. */
export interface Heading {
  label: string;
  reading?: string;
  notes: string[];
  /** The place of its roll among those of the text. */
  source: number;
  isExact: boolean;
  isCutShort: boolean;
  isYesOrNo: boolean;
  /** Whether its outcomes are text or records. */
  isNamed: boolean;
}

export interface Summary {
  mean: Figure;
  deviation: string;
  /** The ends of the first runs of totals that tie for the mode. Absent if it is not decided. */
  ties?: [string, string][];
  /** Both ends in words. */
  range: string;
}

/** The chance of each row in one view. */
export interface ChanceColumn {
  digits: string[];
  texts: string[];
  slack: number;
}

/** A record of two fields. The last row and column are sums, and a blank is impossible. */
export interface Grid {
  down: { name: string; labels: string[] };
  across: { name: string; labels: string[] };
  cells: ({ value: number; text: string } | null)[][];
}

export interface Series extends Heading {
  summary?: Summary;
  isBinned: boolean;
  /** The total, range of totals or outcome of each row. */
  names: string[];
  views: { exactly: ChanceColumn } & Partial<Record<View, ChanceColumn>>;
  /** The chances of what has no row, and of all that an endless table leaves out. */
  absent: string;
  beyond?: string;
  grid?: Grid;
  /** The ways to roll below each row and then below the end, and the ways to roll anything. */
  ways?: { before: bigint[]; all: bigint; denominator: bigint; isCumulative: boolean };
}

/** The curves of the rolls that have totals. */
export interface Chart {
  /** Not 0 only where totals are so large and close together that doubles would merge them. */
  origin: string;
  bin_width: number | null;
  curves: Record<
    View,
    {
      output: number;
      corners: [x: number, y: number][];
      marks: [x: number, y: number, isPossible: boolean, totals: string, chance: string][];
    }[]
  >;
}

export interface Tables {
  kind: "tables";
  series: Series[];
  /** How many there are, with those left out of `series`. */
  count: number;
  chart?: Chart;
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

/** What one `best` or `least` takes: each row has a value for each name, and then the option. */
export interface Strategy {
  choice: string;
  names: string[];
  rows: string[][];
}

export interface RollStrategies {
  label: string;
  strategies: Strategy[];
}

/** A random roll, under the swept values if there are any. */
export interface Throw {
  values: string;
  outcome: string;
  dice: string;
}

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
