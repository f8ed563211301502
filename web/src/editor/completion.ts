// Offers the built-in functions and the text's own, as a name is typed.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  currentCompletions,
  selectedCompletion,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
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
  const around = state.field(tokens).find((token) => token.from < pos && pos <= token.to);
  if (around?.kind === "comment" || around?.kind === "text") return null;
  if (!explicit && text.length < FEWEST_LETTERS) return null;

  const { language } = state.facet(grammar);
  const typed = language === "anydice" ? text : text.toLowerCase();
  const options = [
    ...ownCalls(state).map((call) => completionOf(call)),
    ...FUNCTIONS[language].map(([call, meaning]) => completionOf(call, meaning)),
  ].filter(({ label }) => label !== "" && label.toLowerCase().startsWith(typed));
  return { from, options, filter: false };
}

function acceptPickedOrFirst(view: EditorView): boolean {
  if (currentCompletions(view.state).length && !selectedCompletion(view.state)) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
  return acceptCompletion(view);
}

export const completion = [
  autocompletion({
    override: [completions],
    // Enter takes the offer that is selected. Until one is picked, it must end the line.
    selectOnOpen: false,
    icons: false,
    // In the list itself, since a phone has no room beside it.
    addToOptions: [{ position: 90, render: ({ meaning }: Offer) => element("small", {}, meaning) }],
  }),
  keymap.of([{ key: "Tab", run: acceptPickedOrFirst }]),
];
