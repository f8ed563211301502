// From what the page holds to what the engine is asked.

import type { Job } from "../../../crates/pipsum-wasm/js/job";
import { lookUp, type State } from "../state/state";
import type { Search } from "./model";

export type Query = Pick<
  Job,
  "question" | "sources" | "game" | "dialect" | "settings" | "samples" | "seed"
> & {
  /** Where the page has added lines to the text: how many the editor has. */
  ownLines?: number;
};

/** Always the same, so that a link shows the estimate that its sender saw. */
const SEED = "1";

/** `names` are the parameters that the text uses. There is no query if the text asks nothing. */
export function queryOf(state: State, names: string[]): Query | undefined {
  const { text, language, dialect } = state;
  if (language === "anydice") return text.trim() ? { question: "run", sources: [text] } : undefined;
  const isAllComments = !/^[^\S\n]*[^\s#]/m.test(text);
  if (isAllComments) return undefined;
  const settings = names
    .map((name): [string, string] => [name, lookUp(state.parameters, name)?.trim() ?? ""])
    .filter(([, values]) => values);
  return { question: "table", sources: [], game: text, settings, dialect: dialect || undefined };
}

/** The values that are drawn: the picked ones, and for the rest those of the best candidate. */
export function drawnValues({ names, candidates }: Search, { picked }: State): [string, string][] {
  const best = names.map((name, place): [string, string] => [
    name,
    lookUp(picked, name)?.trim() || (candidates[0]?.values[place] ?? ""),
  ]);
  return [...best, ...picked.filter(([name, value]) => value.trim() && !lookUp(best, name))];
}

/** Asks about one candidate of a search, as about any text without a `find`. */
export function queryOfCandidate(state: State, search: Search): Query | undefined {
  const parameters = [...drawnValues(search, state), ...state.parameters];
  const query = queryOf({ ...state, text: search.text, parameters }, search.used);
  return query && { ...query, ownLines: state.text.split("\n").length };
}

export function sampled(query: Query, samples: number): Query {
  return samples && query.question === "table" ? { ...query, samples, seed: SEED } : query;
}
