// The text editor. Each text that is opened has a history of its own.

import {
  history,
  historyKeymap,
  insertNewlineKeepIndent,
  invertedEffects,
  isolateHistory,
  redo,
  redoDepth,
  standardKeymap,
  undo,
  undoDepth,
} from "@codemirror/commands";
import {
  Compartment,
  EditorState,
  type Extension,
  StateEffect,
  Transaction,
} from "@codemirror/state";
import {
  type Command,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { BLANK, type Language, type State } from "../state/state";
import { byId } from "../view/dom";
import { completion } from "./completion";
import {
  fault,
  grammar,
  type Range,
  type SeriesLine,
  seriesLines,
  setFault,
  setSeriesLines,
  tokens,
  visibleRange,
} from "./marks";
import { type Grammar, tokensReady } from "./tokens";

const WORDING: Record<Language, { name: string; hint: string }> = {
  notation: { name: "Rolls, one on each line", hint: "A roll on each line, such as 2d6 + 3" },
  anydice: { name: "AnyDice program", hint: "A program, such as: output 3d6" },
};

/** Keeps the caret clear of the result that a phone shows above its keyboard. */
const PEEK_PIXELS = 72;

const replacement = StateEffect.define<{ before: State; after: State }>();

const undoableReplacements = invertedEffects.of(({ effects }) =>
  effects
    .filter((effect) => effect.is(replacement))
    .map(({ value }) => replacement.of({ before: value.after, after: value.before })),
);

function extensionsFor({ language, dialect }: Grammar): Extension {
  return [
    grammar.of({ language, dialect }),
    placeholder(WORDING[language].hint),
    EditorView.contentAttributes.of({
      id: "source",
      tabindex: "0",
      "aria-label": WORDING[language].name,
      "aria-describedby": "problem",
    }),
  ];
}

/** A new line keeps the indent, unless the line above holds nothing else: that ends a def. */
const newLine: Command = (view) => {
  const { from, to, text } = view.state.doc.lineAt(view.state.selection.main.head);
  if (text.trim() || !view.state.selection.main.empty) return insertNewlineKeepIndent(view);
  view.dispatch({
    changes: { from, to, insert: "\n" },
    selection: { anchor: from + 1 },
    scrollIntoView: true,
    userEvent: "input",
  });
  return true;
};

export interface EditorListener {
  onEdit(text: string, isPaste: boolean): void;
  /** Undo or redo has brought back a text that was replaced, and these settings went with it. */
  onRestore(state: State): void;
}

export class Editor {
  private readonly view = new EditorView({ parent: byId("editor") });
  private readonly settings = new Compartment();
  private readonly undoButton = byId<HTMLButtonElement>("undo");
  private readonly redoButton = byId<HTMLButtonElement>("redo");
  private grammar: Grammar = BLANK;
  /** The text and the history of each draft that was left in this visit. */
  private readonly left = new Map<string, EditorState>();

  constructor(private readonly listener: EditorListener) {
    this.begin("");
    this.undoButton.addEventListener("click", () => undo(this.view));
    this.redoButton.addEventListener("click", () => redo(this.view));
    void tokensReady.then(() => this.configure());
  }

  /**
   * Shows another text. Undo returns to `before`, if that is given, and goes no further: the edits
   * that led there belong to a draft that has been closed.
   */
  replace(after: State, before: State | undefined): void {
    this.begin(before?.text ?? "");
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: after.text },
      selection: { anchor: 0 },
      effects: before && replacement.of({ before, after }),
      annotations: [
        Transaction.remote.of(true),
        before ? isolateHistory.of("full") : Transaction.addToHistory.of(false),
      ],
    });
    this.view.scrollDOM.scrollTop = 0;
  }

  /** Keeps the history of the draft that is shown, for when it is opened again. */
  leave(draftId: string): void {
    this.left.set(draftId, this.view.state);
  }

  /** Shows a draft as it was left, unless its text has changed since. Says whether it did. */
  resume(draftId: string, text: string): boolean {
    const state = this.left.get(draftId);
    if (state?.doc.toString() !== text) return false;
    this.view.setState(state);
    this.configure();
    return true;
  }

  readAs(next: Grammar): void {
    if (next.language === this.grammar.language && next.dialect === this.grammar.dialect) return;
    this.grammar = next;
    this.configure();
  }

  /** Makes a change as if it were typed. */
  change({ start, end }: Range, insert: string): void {
    this.view.dispatch({
      changes: { from: start, to: end, insert },
      selection: { anchor: start + insert.length },
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
  }

  underline(range: Range | undefined): void {
    const { state } = this.view;
    if (!range && !state.field(fault)) return;
    const visible = range && visibleRange(state.doc.toString(), range);
    this.view.dispatch({ effects: setFault.of(visible) });
  }

  /** Gives each of these lines the colour of its series. */
  tie(lines: SeriesLine[]): void {
    this.view.dispatch({ effects: setSeriesLines.of(lines) });
  }

  lineAt(offset: number): number {
    const { doc } = this.view.state;
    return doc.lineAt(Math.min(offset, doc.length)).number;
  }

  focusLine(line: number): void {
    const { doc } = this.view.state;
    this.focus(doc.line(Math.min(line, doc.lines)).from);
  }

  /** Takes the focus, and with an `offset` puts the caret there and in view. */
  focus(offset?: number): void {
    this.view.focus();
    if (offset === undefined) return;
    this.view.dispatch({ selection: { anchor: offset }, scrollIntoView: true });
  }

  /** Starts afresh from `doc`, with nothing to undo. */
  private begin(doc: string): void {
    const extensions = [
      this.settings.of(extensionsFor(this.grammar)),
      tokens,
      fault,
      seriesLines,
      lineNumbers(),
      history(),
      undoableReplacements,
      completion,
      keymap.of([
        { key: "Enter", run: newLine },
        { key: "Mod-Shift-z", run: redo, preventDefault: true },
        ...standardKeymap,
        ...historyKeymap,
      ]),
      EditorView.lineWrapping,
      EditorView.scrollMargins.of(() => ({ bottom: byId("peek").offsetHeight ? PEEK_PIXELS : 0 })),
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    this.view.setState(EditorState.create({ doc, extensions }));
  }

  private configure(): void {
    this.view.dispatch({ effects: this.settings.reconfigure(extensionsFor(this.grammar)) });
  }

  private report({ transactions, docChanged, state }: ViewUpdate): void {
    this.undoButton.disabled = undoDepth(state) === 0;
    this.redoButton.disabled = redoDepth(state) === 0;
    if (transactions.some((each) => each.annotation(Transaction.remote))) return;
    const effects = transactions.flatMap((each) => each.effects);
    const restored = effects.findLast((effect) => effect.is(replacement));
    const isPaste = transactions.some(
      (each) => each.isUserEvent("input.paste") || each.isUserEvent("input.drop"),
    );
    if (restored) this.listener.onRestore({ ...restored.value.after, text: state.doc.toString() });
    else if (docChanged) this.listener.onEdit(state.doc.toString(), isPaste);
  }
}
