// Offers the built-in functions and the text's own names, as one is typed.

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
import { ownCalls, ownFields, ownNames, ownParameters } from "./names";

/** A single letter is more often the start of `d6`, or a short name. */
const FEWEST_LETTERS = 2;
/** Only a parameter's name may hold a dot. */
const WORD = /@[\p{L}\d_.]*|[\p{L}\d_]*/u;

type Offer = Completion & { meaning?: string };

function completionOf(call: string, meaning?: string): Offer {
  const [label = "", opening = ""] = /^[\p{L}\d_]*(?=(\s*\(|\s|))/u.exec(call) ?? [];
  const apply = label + (opening.trim() || opening);
  return { label, apply, detail: call.slice(label.length), meaning };
}

function offers(state: EditorState, text: string, isField: boolean): Offer[] {
  const plain = (names: string[]) => names.map((label) => ({ label }));
  if (text.startsWith("@")) return plain(ownParameters(state));
  if (isField) return plain(ownFields(state));
  return [
    ...plain(ownNames(state)),
    ...ownCalls(state).map((call) => completionOf(call)),
    ...FUNCTIONS[state.facet(grammar).language].map(([call, meaning]) =>
      completionOf(call, meaning),
    ),
  ];
}

function completions(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const around = state.field(tokens).find((token) => token.from < pos && pos <= token.to);
  if (around?.kind === "comment" || around?.kind === "text") return null;
  const { from = pos, text = "" } = context.matchBefore(WORD) ?? {};
  // A dot after a digit or another dot belongs to a number or a range.
  const isField = /(?<![\d.])\.$/.test(state.sliceDoc(Math.max(from - 2, 0), from));
  const isMarked = isField || text.startsWith("@");
  if (!explicit && !isMarked && text.length < FEWEST_LETTERS) return null;

  const typed = text.toLowerCase();
  const options = offers(state, text, isField).filter(
    ({ label }) => label !== "" && label.toLowerCase().startsWith(typed),
  );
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
