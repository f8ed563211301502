// The JSON that the engine writes for the page. `shown` and `chart` are its view model: every
// running chance, rounded figure and curve comes from there.

import type { Output, Row, Stats, Table, Total } from "../../../crates/pipsum-wasm/js/public";
import type { View } from "../state/state";
import type { ChanceColumn, Chart, Grid, Strategy } from "./model";

export interface Bin {
  from: Total;
  to: Total;
}

export type Outcome = Total | string | { [field: string]: Outcome };

/** A row of a roll that can give text or a record. */
export interface NamedRow extends Omit<Row, "total"> {
  outcome: Outcome;
  outcome_text?: string;
}

/** The figures that an answer can have beside its rows. */
export type FigureName = "p" | "mean" | "sd" | "win" | "tie" | "lose";

interface Shown extends Partial<Record<FigureName, string>> {
  /** The mean of a yes/no roll, as a chance. */
  yes?: string;
  /** Named outcomes have only the first view. */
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
  rows?: (Row | NamedRow)[];
  bins?: Bin[];
  roll?: string;
  parameters?: Record<string, Total | string>;
  yes_or_no?: boolean;
  cut_short?: boolean;
  totals?: Total[];
  total_fractions?: string[];
  outcomes?: Outcome[];
  outcomes_text?: string[];
  details?: string[];
}

export interface Answers {
  outputs: Answer[];
  warnings?: string[];
  chart?: Chart;
  settings: string[];
}
