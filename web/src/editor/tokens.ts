// The engine's tokens. Finding them is quick, so the page's thread has an instance of its own, and
// colours never wait for a calculation.

import instantiate, { tokensIn } from "../../../crates/pipsum-wasm/generated/pipsum.js";
import { engineArrival } from "../engine/download";
import type { State } from "../state/state";

/** In the order of `class_index` in the engine's `editor.rs`. */
const CLASSES = [
  "plain",
  "name",
  "dice",
  "modifier",
  "keyword",
  "function",
  "parameter",
  "comment",
  "text",
] as const;

/** Longer text has no colours, because each edit reads all of it. */
const MOST_CHARACTERS = 50_000;

export type Grammar = Pick<State, "language" | "dialect">;

export interface Token {
  kind: (typeof CLASSES)[number];
  from: number;
  to: number;
}

let isReady = false;

export const tokensReady = engineArrival.then(async (module) => {
  await instantiate({ module_or_path: module });
  isReady = true;
});

export function tokensOf(text: string, { language, dialect }: Grammar): Token[] {
  if (!isReady || text.length > MOST_CHARACTERS) return [];
  try {
    const triples = tokensIn(text, language === "anydice", dialect);
    return Array.from({ length: triples.length / 3 }, (_, index) => {
      const [kind = 0, from = 0, to = 0] = triples.subarray(3 * index);
      return { kind: CLASSES[kind] ?? "plain", from, to };
    });
  } catch (error) {
    // A trap leaves the instance in an unknown state. Typing must go on, if without colours.
    isReady = false;
    reportError(error);
    return [];
  }
}
