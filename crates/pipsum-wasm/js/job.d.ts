/** What the engine is asked. It is private to this package and the web page, and may change. */
export interface Job {
  question: "table" | "prob" | "mode" | "stats" | "quantile" | "target" | "versus" | "roll" | "run";
  /** Formulas, or the one program of `run`. */
  sources: string[];
  /** The text of a file whose defs the formulas may use. With no formula, its rolls are answered. */
  game?: string;
  choices?: boolean;
  /** The text or record that `prob` asks for. */
  outcome?: string;
  dialect?: string;
  /** Each like `AC=16` or `AC=12..22`. */
  settings?: string[];
  exact?: boolean;
  /** The bounds of `table` and `prob`. */
  low?: string;
  high?: string;
  /** The chance that `quantile` and `target` look for. */
  share?: string;
  seed?: bigint;
  times?: number;
  /** Adds a summary to tables, bins longer ones, and reduces a sweep to its means. */
  mostRows?: number;
  format?: "json" | "csv" | "page";
  maxSeconds?: number;
  maxMemory?: number;
}
