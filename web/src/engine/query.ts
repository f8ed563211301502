// From what the page holds to what the engine is asked.

import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { parameterValue, type State } from "../state/state";

export type Query = Pick<Job, "question" | "sources" | "game" | "dialect" | "settings">;

/** Each roll with its offset in the text. Blank lines and whole-line comments are not rolls. */
export function rollsIn(text: string): { formula: string; start: number }[] {
  const lines = [...text.matchAll(/[^\n]+/g)].filter(([line]) => !/^\s*(#|$)/.test(line));
  return lines.map((line) => ({ formula: line[0], start: line.index }));
}

/** Whether a line starts a def, a `set` or a label. Any other text is a roll on each line. */
export function isGame(text: string): boolean {
  return /^[^\S\n]*((def|set)\s|["“”„])/im.test(text);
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
  const query: Query = {
    question: "table",
    sources,
    settings,
    dialect: state.dialect || undefined,
  };
  if (isGame(state.text)) return { ...query, sources: [], game: state.text };
  return sources.length ? query : undefined;
}
