// What the worker hands to the page.

import type { Outline } from "../../../crates/pipsum-wasm/js/job";
import type { Edit } from "../../../crates/pipsum-wasm/js/public";
import type { View } from "../state/state";

/** What is known of a text without answering it. */
export interface Inspection extends Omit<Outline, "rolls"> {
  /** Those that its rolls use. */
  parameters: string[];
  isProgram: boolean;
}

/** A chance or a mean. */
export interface Figure {
  value: number;
  /** As the engine rounds it. */
  text: string;
  fraction?: string;
  /** How far the truth may be from `value`, if that is only a bound. */
  slack?: number;
  /** In a sweep: whether it is the highest mean, or the highest chance, at its values. */
  isHighest?: boolean;
}

/** What is said about each roll or output, whatever its figures. */
export interface Heading {
  label: string;
  reading?: string;
  notes: string[];
  /** The place of its roll among those of the text. */
  source: number;
  /** On which that roll starts. A program's outputs have none. */
  line?: number;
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
  /** The ways to each chance, out of `denominator`; none unless fractions are wanted and known. */
  counts: string[];
  denominator?: string | null;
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
  /** The dialect and the fixed parameters. */
  settings: string[];
  remarks: string[];
}

/** The means or the chances of a roll over a sweep. A roll of named outcomes has one for each. */
export interface Track extends Heading {
  outcome?: string;
  isChance: boolean;
  /** In the order of the sweep's `values`. */
  figures: Figure[];
}

export interface Sweep {
  kind: "sweep";
  names: string[];
  /** Every combination of the named parameters' values. */
  values: (number | bigint | string)[][];
  tracks: Track[];
  /** How many tracks there are of each kind, with those left out. */
  counts: { means: number; chances: number };
  /** If there is one, a roll with totals has its chance of at least this, in place of its mean. */
  threshold?: string;
  settings: string[];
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
  span?: { start: number; end: number };
  /** A change that mends it for each thing that the text may mean. */
  edits?: Edit[];
  parameter?: string;
  calls?: string[];
}
