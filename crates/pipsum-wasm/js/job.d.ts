/** What the engine is asked. It is private to this package and the web page, and may change. */
export interface Job {
  question:
    | "table"
    | "prob"
    | "mode"
    | "mean"
    | "stats"
    | "quantile"
    | "target"
    | "versus"
    | "choose"
    | "find"
    | "roll"
    | "run";
  /** Formulas, or the one program of `run`. */
  sources: string[];
  /** The text of a file whose defs the formulas may use. With no formula, its rolls are answered. */
  game?: string;
  choices?: boolean;
  /** Conditions that narrow the choices, such as `pot=100..500`. */
  when?: string[];
  /** The text or record that `prob` asks for. */
  outcome?: string;
  dialect?: string;
  /** Names with their values, such as `["AC", "12..22"]`. */
  settings?: [string, string][];
  /** Names with one value each, which is not read as notation. */
  data?: [string, Data][];
  /** More settings, which `find` varies, and how many combinations it keeps. */
  over?: [string, string][];
  top?: number;
  /** The plays of an estimate, which `seed` fixes. */
  samples?: number;
  exact?: boolean;
  /** The bounds of `table` and `prob`. */
  low?: string;
  high?: string;
  /** The chance that `quantile` and `target` look for. */
  share?: string;
  seed?: string;
  times?: number;
  /** Adds a summary to tables, bins longer ones, and reduces a sweep to its means. */
  mostRows?: number;
  /** Adds to each table of totals the chance of at least this; a sweep has it in place of means. */
  threshold?: string;
  /** The running chance that the CSV has a column for. */
  view?: "exactly" | "at-least" | "at-most";
  format?: "json" | "csv" | "page";
  maxSeconds?: number;
  maxMemory?: number;
}

/** A number is its digits, and each item of a pool has its number of copies. */
export type Data =
  | { number: string }
  | { text: string }
  | { roll: string }
  | { list: Data[] }
  | { pool: [Data, number][] }
  | { record: [string, Data][] };

/** A roll of a file, or the formula of a `find` or a `where`. */
export interface Item {
  label: string;
  formula: string;
  /** With those of the defs that it reaches. */
  parameters: string[];
  /** Its first line and its last, counted from 1. */
  lines: [number, number];
}

/** The items of a file. */
export interface Outline {
  rolls: Item[];
  search: Item | null;
  filters: Item[];
  /** The name and the labels of each parameter that is a drop-down. */
  menus: [string, string[]][];
  /** The name and the values of each `set` line. */
  defaults: [string, string][];
  dialect: string | null;
}
