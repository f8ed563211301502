// The names that a text has of its own, found among its tokens.

import type { EditorState } from "@codemirror/state";
import { grammar, tokens } from "./marks";
import type { Token } from "./tokens";

/** Room for a def's head, and for the word before a name. */
const [AHEAD, BEHIND] = [200, 12];
/** A line that goes on with the item above it. */
const FURTHER_LINE = /^($|[\s)}\]#]|([-+*/%^<>=!]+|and|or|then|else)\s)/;

const isProgram = (state: EditorState) => state.facet(grammar).language === "anydice";

/** The text of each token of this kind that passes, apart from the one that is being typed. */
function written(
  state: EditorState,
  kind: Token["kind"],
  passes: (before: string, after: string, from: number) => boolean = () => true,
): string[] {
  const { head } = state.selection.main;
  const found = state
    .field(tokens)
    .filter(
      ({ kind: own, from, to }) =>
        own === kind &&
        (head < from || head > to) &&
        passes(
          state.sliceDoc(Math.max(from - BEHIND, 0), from),
          state.sliceDoc(to, to + BEHIND),
          from,
        ),
    );
  return [...new Set(found.map(({ from, to }) => state.sliceDoc(from, to)))];
}

/** The head of each def or function, such as `hit(bonus)` or `twice N:n`. */
export function ownCalls(state: EditorState): string[] {
  const head = isProgram(state)
    ? /^function\s*:\s*([^{]+?)\s*\{/
    : /^def\s+([\p{L}\d_]+(?:\s*\([^)]*\))?)\s*=/iu;
  return state.field(tokens).flatMap(({ kind, from }) => {
    const ahead = kind === "keyword" ? state.sliceDoc(from, from + AHEAD) : "";
    return head.exec(ahead)?.[1] ?? [];
  });
}

/** Each with its `@`, which a `set` line leaves out. */
export function ownParameters(state: EditorState): string[] {
  const names = written(state, "parameter").filter((name) => !name.startsWith("?"));
  return [...new Set(names.map((name) => name.replace(/^@?/, "@")))];
}

export function ownFields(state: EditorState): string[] {
  return written(
    state,
    "name",
    (before, after) => /[(,]\s*$|^\s*$/.test(before) && /^\s*:/.test(after),
  );
}

/** A program's variables, or what the item around the caret names: by `let`, `for` or a def's head. */
export function ownNames(state: EditorState): string[] {
  if (isProgram(state)) return written(state, "name").filter((name) => /^[A-Z_]+$/.test(name));
  const { doc, selection } = state;
  let first = doc.lineAt(selection.main.head);
  while (first.number > 1 && FURTHER_LINE.test(first.text)) first = doc.line(first.number - 1);
  const headEnd = first.from + (/^def\s[^(=]*\([^)]*\)/i.exec(first.text)?.[0].length ?? 0);
  const lineEnd = doc.lineAt(selection.main.head).to;
  return written(state, "name", (before, after, from) => {
    if (from < first.from || from > lineEnd) return false;
    return from < headEnd ? /^\s*[,)]/.test(after) : /\b(let|for)\s+$/i.test(before);
  });
}
