// Offers the built-in functions and the text's own, as a name is typed.

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import { element } from "../view/dom";
import { FUNCTIONS } from "./functions";
import { grammar, tokens } from "./marks";

/** A single letter is more often the start of `d6`, or a short name. */
const FEWEST_LETTERS = 2;
const WORD = /[@\p{L}\d_.]*/u;

type Offer = Completion & { meaning?: string };

/** The head of each def or function, such as `hit(bonus)` or `twice N:n`. */
function ownCalls(state: EditorState): string[] {
  const isProgram = state.facet(grammar).language === "anydice";
  const head = isProgram
    ? /^function\s*:\s*([^{]+?)\s*\{/
    : /^def\s+([\p{L}\d_]+(?:\s*\([^)]*\))?)\s*=/iu;
  return state.field(tokens).flatMap(({ kind, from }) => {
    const ahead = kind === "keyword" ? state.sliceDoc(from, from + 200) : "";
    return head.exec(ahead)?.[1] ?? [];
  });
}

function completionOf(call: string, meaning?: string): Offer {
  const [label = "", opening = ""] = /^[\p{L}\d_]*(?=(\s*\(|\s|))/u.exec(call) ?? [];
  const apply = label + (opening.trim() || opening);
  return { label, apply, detail: call.slice(label.length), meaning };
}

function completions(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const { from = pos, text = "" } = context.matchBefore(WORD) ?? {};
  const all = state.field(tokens);
  const around = all.find((token) => token.from < pos && pos <= token.to);
  if (around?.kind === "comment" || around?.kind === "text") return null;
  // Enter must end the line after a name that is already whole.
  const isWhole = all.some(
    (token) => token !== around && state.sliceDoc(token.from, token.to) === text,
  );
  if (!explicit && (text.length < FEWEST_LETTERS || isWhole)) return null;

  const { language } = state.facet(grammar);
  const typed = language === "anydice" ? text : text.toLowerCase();
  const options = [
    ...ownCalls(state).map((call) => completionOf(call)),
    ...FUNCTIONS[language].map(([call, meaning]) => completionOf(call, meaning)),
  ].filter(({ label }) => label !== "" && label.toLowerCase().startsWith(typed));
  return { from, options, filter: false };
}

export const completion = autocompletion({
  override: [completions],
  icons: false,
  // In the list itself, since a phone has no room beside it.
  addToOptions: [{ position: 90, render: ({ meaning }: Offer) => element("small", {}, meaning) }],
});
