// Rearranges the engine's answers into what the page shows.

import type { Total } from "../../../crates/pipsum-wasm/js/public";
import type { Answer, Answers, FigureName } from "./json";
import type { Figure, Heading, Series, Summary, Tables, Throw } from "./model";

/** The page would stall on more. */
export const MOST_SERIES = 200;
export const MOST_REMARKS = 20;

function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function field<T>(answer: Answer, name: string): T | undefined {
  return (answer as unknown as Record<string, T>)[name];
}

export function figureOf(answer: Answer, name: FigureName): Figure {
  const value = field<number | null>(answer, name) ?? Number.NaN;
  return {
    value,
    text: answer.shown[name] ?? "?",
    fraction: field(answer, `${name}_fraction`),
    interval: answer.shown.intervals?.[name] ?? undefined,
  };
}

/** The mean of a yes/no roll is its chance of yes. */
export function meanOf(answer: Answer): Figure {
  const mean = figureOf(answer, "mean");
  return answer.yes_or_no ? { ...mean, text: answer.shown.yes ?? mean.text } : mean;
}

function totalOf(answer: Answer, name: string): string | undefined {
  return field<string>(answer, `${name}_fraction`) ?? field<Total | null>(answer, name)?.toString();
}

export function describeParameters({ parameters = {} }: Answer): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}

export function throwOf(answer: Answer): Throw {
  const [outcome = ""] = answer.shown.outcomes ?? [];
  const [moves = []] = answer.moves ?? [];
  const word = answer.yes_or_no && (outcome === "0" ? "no" : "yes");
  return {
    values: describeParameters(answer),
    outcome: clipped(word || outcome, 300),
    dice: moves.length ? "" : clipped(answer.details?.[0] ?? "", 2000),
    moves,
  };
}

export function headingOf(answer: Answer, source: number): Heading {
  return {
    source,
    label: clipped(answer.label, 300) + (answer.cut_short ? " (cut short)" : ""),
    reading: answer.reading && clipped(answer.reading, 2000),
    notes: answer.notes?.slice(0, MOST_REMARKS) ?? [],
    isExact: answer.exact,
    isCutShort: answer.cut_short ?? false,
    isYesOrNo: answer.yes_or_no ?? false,
    isNamed: answer.shown.names !== undefined,
    isFigure: answer.shown.value !== undefined,
    samples: answer.samples,
  };
}

function openEnd(answer: Answer, end: "min" | "max"): string {
  if (answer[`${end}_status`] === "endless") return end === "min" ? "-∞" : "∞";
  const bound = totalOf(answer, `${end}_bound`);
  return bound === undefined ? "unknown" : `unknown (${end === "min" ? "≥" : "≤"} ${bound})`;
}

function summaryOf(answer: Answer): Summary | undefined {
  if (answer.mean === undefined) return undefined;
  const [min, max] = (["min", "max"] as const).map(
    (end) => totalOf(answer, end) ?? openEnd(answer, end),
  );
  const { sd = "?", ties } = answer.shown;
  return {
    mean: meanOf(answer),
    deviation: sd,
    ties: ties ?? undefined,
    range: `${min} to ${max}`,
  };
}

function namesOf({ bins, rows = [], yes_or_no, shown }: Answer): string[] {
  if (bins) return bins.map(({ from, to }) => (from === to ? `${from}` : `${from} to ${to}`));
  const names = shown.names ?? rows.map((row) => row.total_fraction ?? String(row.total));
  return yes_or_no && !shown.names ? names.map((name) => (name === "0" ? "no" : "yes")) : names;
}

function seriesOf(answer: Answer, source: number): Series {
  const { views, absent = "0%", beyond, grid, order } = answer.shown;
  const { rows = [], denominator } = answer;
  const counts = rows.flatMap(({ count }) => count ?? []);
  const exactly = { digits: [], texts: [], slack: 0, ...views?.exactly, counts, denominator };
  return {
    ...headingOf(answer, source),
    summary: summaryOf(answer),
    figure: answer.shown.value === undefined ? undefined : figureOf(answer, "value"),
    isBinned: answer.bins !== undefined,
    names: namesOf(answer),
    views: { ...views, exactly },
    absent,
    beyond: beyond ?? undefined,
    grid,
    order,
  };
}

export function leftOut(count: number): string[] {
  return count > MOST_SERIES
    ? [`Only the first ${MOST_SERIES} of ${count} are shown. The CSV has all.`]
    : [];
}

export function tablesOf({ outputs, warnings = [], chart, settings }: Answers): Tables {
  return {
    kind: "tables",
    series: outputs.slice(0, MOST_SERIES).map(seriesOf),
    count: outputs.length,
    chart,
    settings,
    remarks: [
      ...warnings.slice(0, MOST_REMARKS).map((warning) => clipped(warning, 2000)),
      ...leftOut(outputs.length),
    ],
  };
}
