// From what the page holds to what the engine is asked.

import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { parameterValue, type State } from "../state/state";

export type Query = Pick<Job, "question" | "sources" | "dialect" | "settings">;

/** Each roll with its offset in the text. Blank lines and whole-line comments are not rolls. */
export function rollsIn(text: string): { formula: string; start: number }[] {
  const lines = [...text.matchAll(/[^\n]+/g)].filter(([line]) => !/^\s*(#|$)/.test(line));
  return lines.map((line) => ({ formula: line[0], start: line.index }));
}

/** `names` are the parameters that the text uses. There is no query if the text asks nothing. */
export function queryOf(state: State, names: string[]): Query | undefined {
  if (state.language === "anydice") {
    return state.text.trim() ? { question: "run", sources: [state.text] } : undefined;
  }
  const sources = rollsIn(state.text).map((roll) => roll.formula);
  const settings = names.flatMap((name) => {
    const value = parameterValue(state, name).trim();
    return value ? [`${name}=${value}`] : [];
  });
  return sources.length
    ? { question: "table", sources, settings, dialect: state.dialect || undefined }
    : undefined;
}
