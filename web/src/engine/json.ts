// The JSON that the engine writes for the page. `shown` and `chart` are its view model: every
// running chance, rounded figure and curve comes from there.

import type { Output, Row, Stats, Table, Total } from "../../../crates/pipsum-wasm/js/public";
import type { View } from "../state/state";
import type { ChanceColumn, Chart, Grid, Interval, Move, Strategy, Track } from "./model";

export interface Bin {
  from: Total;
  to: Total;
}

/** The figures that an answer can have beside its rows. */
export type FigureName = "p" | "mean" | "value" | "loss" | "sd" | "win" | "tie" | "lose";

interface Shown extends Partial<Record<FigureName, string>> {
  /** The mean of a yes/no roll, as a chance. */
  yes?: string;
  /** Of the figures that are estimated. */
  intervals?: Partial<Record<FigureName, Interval | null>>;
  /** The names of the rows, where they are not totals, and of random rolls. */
  names?: string[];
  outcomes?: string[];
  order?: string;
  /** The parameters and their values, if a `find` has found them. */
  candidate?: [string, string][];
  /** Records and lists have only the first view. */
  views?: { exactly: ChanceColumn } & Partial<Record<View, ChanceColumn>>;
  /** The chance of an outcome that has no row. */
  absent?: string;
  beyond?: string | null;
  ties?: [string, string][] | null;
  grid?: Grid;
  strategies: Strategy[];
}

/** One output of any question that the page asks. */
export interface Answer extends Output, Partial<Omit<Table & Stats, keyof Output | "rows">> {
  shown: Shown;
  rows?: Partial<Row>[];
  bins?: Bin[];
  roll?: string;
  parameters?: Record<string, Total | string>;
  yes_or_no?: boolean;
  cut_short?: boolean;
  samples?: number;
  option?: string;
  field?: string;
  rank?: number;
  moves?: Move[][];
  details?: string[];
}

export interface Answers {
  outputs: Answer[];
  warnings?: string[];
  chart?: Chart;
  sweep?: {
    tracks: Pick<Track, "source" | "outcome" | "kind" | "figures">[];
    /** The outcomes that are too unlikely to have a track. */
    left_out: number;
    accuracy: string;
  };
  settings: string[];
}
