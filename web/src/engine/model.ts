// What the worker hands to the page.

import type { Outline } from "../../../crates/pipsum-wasm/js/job";
import type { Edit } from "../../../crates/pipsum-wasm/js/public";
import type { View } from "../state/state";

/** What is known of a text without answering it. */
export interface Inspection extends Pick<Outline, "defaults" | "dialect" | "menus"> {
  isSearch: boolean;
  /** Those that its rolls use. */
  parameters: string[];
  isProgram: boolean;
}

/** The range that holds the truth 95 times in 100, and that range in words. */
export type Interval = [low: number, high: number, text: string];

/** A chance, a mean or the value of a line. */
export interface Figure {
  value: number;
  /** As the engine rounds it. */
  text: string;
  fraction?: string | null;
  interval?: Interval | null;
  /** In a sweep: whether it is the highest of its kind at its values. */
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
  /** Whether its outcomes are text, records or lists. */
  isNamed: boolean;
  /** Whether it is one number, known before any die is rolled. */
  isFigure: boolean;
  /** The number of random plays, if it is an estimate. */
  samples?: number;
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
  intervals?: Interval[];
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
  figure?: Figure;
  isBinned: boolean;
  /** The total, range of totals or outcome of each row. */
  names: string[];
  views: { exactly: ChanceColumn } & Partial<Record<View, ChanceColumn>>;
  /** The chances of what has no row, and of all that an endless table leaves out. */
  absent: string;
  beyond?: string;
  grid?: Grid;
  /** Of named outcomes that have running chances: the order that those assume, in words. */
  order?: string;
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
      marks: [
        x: number,
        y: number,
        isPossible: boolean,
        totals: string,
        chance: string,
        interval: Interval | null,
      ][];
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

/** Figures of different kinds never share an axis. */
export type Kind = "mean" | "chance" | "value";

/** The figures of a roll over a sweep. A roll of named outcomes has one for each. */
export interface Track extends Heading {
  outcome: string | null;
  kind: Kind;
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
  counts: Record<Kind, number>;
  /** If there is one, a roll with totals has its chance of at least this, in place of its mean. */
  threshold?: string;
  /** That of the least accurate figure, in words. */
  accuracy: string;
  settings: string[];
  remarks: string[];
}

export type Overview = Tables | Sweep;

export interface Search {
  label: string;
  /** The parameters that were varied. */
  names: string[];
  /** Best first. */
  candidates: { values: string[]; figure?: string }[];
  notes: string[];
  /** The text with its figure and the rolls that it compares in place of `find` and `where`. */
  text: string;
  /** The parameters of that text. */
  used: string[];
}

/** The options of a choice that a roll meets before any dice, best first. */
export interface Ranking {
  label: string;
  /** What the figure of each option is. */
  worth: string;
  options: { name: string; mean: string; loss: string }[];
}

/** What one `best` or `least` takes. */
export interface Strategy {
  choice: string;
  shape: "list" | "thresholds" | "grid";
  caption: string;
  head: string[];
  /** How many cells of each row are its situation. */
  keys: number;
  rows: string[][];
  /** In a grid, the number of the option in each further cell. */
  tints: (number | null)[][];
  notes: string[];
  /** Those by which it can be narrowed. */
  names: string[];
}

export interface RollStrategies {
  label: string;
  strategies: Strategy[];
}

export interface Move {
  call: string;
  dice: string;
  choice: string;
}

/** A random roll, under the swept values if there are any. */
export interface Throw {
  values: string;
  outcome: string;
  dice: string;
  /** Only a game has any. */
  moves: Move[];
}

/** Why a task has no result. */
export interface Problem {
  message: string;
  help?: string;
  code?: string;
  canBeSampled?: boolean;
  /** Whether the input is wrong, so that trying again cannot help. */
  isInput?: boolean;
  span?: { start: number; end: number };
  /** A change that mends it for each thing that the text may mean. */
  edits?: Edit[];
  parameter?: string;
  calls?: string[];
}

export const headingsOf = (overview: Overview): Heading[] =>
  overview.kind === "tables" ? overview.series : overview.tracks;
