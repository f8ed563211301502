// A `find`: its best candidates, and the text that draws one of them.

import { outline } from "../../../crates/pipsum-wasm/js/engine.js";
import { figureOf } from "./answers";
import type { Answer } from "./json";
import type { Search } from "./model";
import type { Query } from "./query";

/** The parts between the separators that are outside all brackets, up to a bracket that closes early. */
function split(text: string, separator: "," | "=="): string[] {
  const parts: string[] = [];
  let [depth, start, end] = [0, 0, text.length];
  for (const { 0: sign, index } of text.matchAll(/"[^"]*"|#.*|==|[,()[\]{}]/g)) {
    depth += Number("([{".includes(sign)) - Number(")]}".includes(sign));
    if (depth < 0) {
      end = index;
      break;
    }
    if (depth > 0 || sign !== separator) continue;
    parts.push(text.slice(start, index));
    start = index + sign.length;
  }
  return [...parts, text.slice(start, end)].map((part) => part.trim());
}

/** Blanks keep every other place in the text where it is. */
function withoutLines(text: string, ranges: [number, number][]): string {
  const isBlanked = (line: number) => ranges.some(([first, last]) => first <= line && line <= last);
  const lines = text.split("\n");
  return lines.map((line, at) => (isBlanked(at + 1) ? " ".repeat(line.length) : line)).join("\n");
}

export function searchOf({ game = "", dialect }: Query, outputs: Answer[]): Search {
  const { rolls, search, filters } = outline(game, dialect);
  const { formula = "" } = search ?? {};
  const [best] = outputs;
  // The value of `find a == b` is that of its parameter.
  const isEquation = best?.rank === undefined;
  const rest = withoutLines(
    game,
    [...filters, search].flatMap((item) => (item ? [item.lines] : [])),
  );
  const margin = /^[^\S\n]*(?=[^\s#])/m.exec(game)?.[0] ?? "";
  const withLines = (lines: string[]) => [rest, ...lines].join(`\n${margin}`);
  const parametersIn = (text: string) => outline(text, dialect).rolls.map((it) => it.parameters);
  const varies = (line: string) => Boolean(parametersIn(withLines([line])).at(-1)?.length);

  // A roll that uses a name of the formula's own cannot stand alone.
  const distances = /\b(let|for)\s/i.test(formula) ? [] : [...formula.matchAll(/\bdistance\(/gi)];
  const shapes = distances
    .flatMap(({ 0: opening, index }) => split(formula.slice(index + opening.length), ","))
    .filter((shape) => !rolls.some((roll) => roll.formula === shape))
    .map((shape) => (varies(shape) ? shape : `"Wanted": ${shape}`));
  const figures = isEquation ? split(formula, "==").filter(varies) : [formula];
  const text = withLines([...new Set(shapes), ...figures]);
  return {
    label: best?.roll ?? "",
    names: best?.shown.candidate?.map(([name]) => name) ?? [],
    candidates: outputs.map((answer) => ({
      values: answer.shown.candidate?.map(([, value]) => value) ?? [],
      figure: isEquation ? undefined : figureOf(answer, "value").text,
    })),
    notes: [
      ...(best?.notes ?? []),
      ...(isEquation && !best?.exact ? ["the value is good to nine digits"] : []),
    ],
    text,
    used: [
      ...new Map(
        parametersIn(text)
          .flat()
          .map((it) => [it.toLowerCase(), it]),
      ).values(),
    ],
  };
}
