// From what the page holds to what the engine is asked.

import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { parameterValue, type State } from "../state/state";

export type Query = Pick<Job, "question" | "sources" | "game" | "dialect" | "settings">;

/** `names` are the parameters that the text uses. There is no query if the text asks nothing. */
export function queryOf(state: State, names: string[]): Query | undefined {
  const { text, language, dialect } = state;
  if (language === "anydice") return text.trim() ? { question: "run", sources: [text] } : undefined;
  const isAllComments = !/^[^\S\n]*[^\s#]/m.test(text);
  if (isAllComments) return undefined;
  const settings = names
    .map((name): [string, string] => [name, parameterValue(state, name).trim()])
    .filter(([, values]) => values);
  return { question: "table", sources: [], game: text, settings, dialect: dialect || undefined };
}
