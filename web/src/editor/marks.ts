// What the editor draws on its text: colours, the underline of a fault, and each roll's series.

import { Facet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { BLANK } from "../state/state";
import { seriesStyle } from "../view/palette";
import { type Grammar, type Token, tokensOf } from "./tokens";

export interface Range {
  start: number;
  end: number;
}

export const grammar = Facet.define<Grammar, Grammar>({ combine: ([given]) => given ?? BLANK });

function colours(all: Token[]): DecorationSet {
  const coloured = all.filter(({ kind, from, to }) => kind !== "plain" && from < to);
  return Decoration.set(
    coloured.map(({ kind, from, to }) =>
      Decoration.mark({ class: `token-${kind}` }).range(from, to),
    ),
    true,
  );
}

export const tokens = StateField.define<Token[]>({
  create: () => [],
  update: (known, { docChanged, reconfigured, state }) =>
    docChanged || reconfigured ? tokensOf(state.doc.toString(), state.facet(grammar)) : known,
  provide: (field) => EditorView.decorations.from(field, colours),
});

export const setFault = StateEffect.define<Range | undefined>();

const underline = (range: Range | undefined) =>
  range && range.start < range.end
    ? Decoration.set(Decoration.mark({ class: "fault" }).range(range.start, range.end))
    : Decoration.none;

export const fault = StateField.define<Range | undefined>({
  create: () => undefined,
  update(known, { effects, docChanged }) {
    const given = effects.findLast((effect) => effect.is(setFault));
    if (given) return given.value;
    return docChanged ? undefined : known;
  },
  provide: (field) => [
    EditorView.outerDecorations.from(field, underline),
    EditorView.contentAttributes.from(field, (range) => ({
      "aria-invalid": String(range !== undefined),
    })),
  ],
});

/** A blank range, as at the end of unfinished text, is shown on the character before it. */
export function visibleRange(text: string, { start, end }: Range): Range {
  if (text.slice(start, end).trim()) return { start, end: Math.min(end, text.length) };
  const before = text.slice(0, end).trimEnd();
  const last = [...before.slice(-2)].at(-1) ?? "";
  return { start: before.length - last.length, end: before.length };
}

/** The line on which a roll starts, and its series. */
export type SeriesLine = [line: number, series: number];

export const setSeriesLines = StateEffect.define<SeriesLine[]>();

export const seriesLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(known, { effects, changes, newDoc }) {
    const given = effects.findLast((effect) => effect.is(setSeriesLines));
    if (!given) return known.map(changes);
    const lines = given.value.map(([line, series]) =>
      Decoration.line({ class: "series-line", attributes: { style: seriesStyle(series) } }).range(
        newDoc.line(Math.min(line, newDoc.lines)).from,
      ),
    );
    return Decoration.set(lines, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
