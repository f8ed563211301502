// The engine's JSON, and its rearrangement into what the page shows.

import type { Output, Row, Stats, Table, Total } from "../../../crates/pipsum-wasm/js/public";
import type { Figure, Heading, Series, Summary, Tables } from "./model";
import { tiedRows } from "./modes";

interface Bin {
  from: Total;
  to: Total;
  p: number;
  p_text?: string;
}

type Outcome = Total | string | { [field: string]: Outcome };

/** A row of a roll that can give text or a record. */
interface NamedRow extends Omit<Row, "total"> {
  outcome: Outcome;
  outcome_text?: string;
}

/** One output of any question that the page asks. */
export interface Answer extends Output, Partial<Omit<Table & Stats, keyof Output | "rows">> {
  rows?: (Row | NamedRow)[];
  modes?: [Total, Total][];
  bins?: Bin[];
  roll?: string;
  parameters?: Record<string, Total | string>;
  yes_or_no?: boolean;
  cut_short?: boolean;
}

/** The page would stall on more. */
export const MOST_SERIES = 200;
export const MOST_REMARKS = 20;

function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function field<T>(answer: Answer, name: string): T | undefined {
  return (answer as unknown as Record<string, T>)[name];
}

export function figureOf(answer: Answer, name: string): Figure {
  const fraction = field<string>(answer, `${name}_fraction`);
  return {
    value: field<number | null>(answer, name) ?? Number.NaN,
    tiny: field(answer, `${name}_text`),
    fraction,
    slack: answer.error_bound,
    isCertain: fraction === "1",
  };
}

function totalOf(answer: Answer, name: string): string | undefined {
  return field<string>(answer, `${name}_fraction`) ?? field<Total | null>(answer, name)?.toString();
}

function spelled(outcome: Outcome): string {
  if (typeof outcome !== "object") return String(outcome);
  const fields = Object.entries(outcome).map(([name, value]) => `${name}: ${spelled(value)}`);
  return `(${fields.join(", ")})`;
}

export function outcomeName(row: Row | NamedRow): string {
  if ("total" in row) return row.total_fraction ?? String(row.total);
  // The text "1" is another outcome than the number.
  const isLikeNumber = typeof row.outcome === "string" && !Number.isNaN(Number(row.outcome));
  return row.outcome_text ?? (isLikeNumber ? `"${row.outcome}"` : spelled(row.outcome));
}

export function headingOf(answer: Answer): Heading {
  return {
    label: clipped(answer.roll ?? answer.label, 300) + (answer.cut_short ? " (cut short)" : ""),
    reading: answer.reading && clipped(answer.reading, 2000),
    notes: answer.notes?.slice(0, MOST_REMARKS) ?? [],
    isExact: answer.exact,
    isCutShort: answer.cut_short ?? false,
    isYesOrNo: answer.yes_or_no ?? false,
    isNamed: answer.rows?.some((row) => "outcome" in row) ?? false,
  };
}

function openEnd(answer: Answer, end: "min" | "max"): string {
  if (answer[`${end}_status`] === "endless") return end === "min" ? "-∞" : "∞";
  const bound = totalOf(answer, `${end}_bound`);
  return bound === undefined ? "unknown" : `unknown (${end === "min" ? "≥" : "≤"} ${bound})`;
}

function summaryOf(answer: Answer): Summary | undefined {
  if (answer.mean === undefined) return undefined;
  const [mode, min, max] = ["mode", "min", "max"].map((name) => totalOf(answer, name));
  const range = `${min ?? openEnd(answer, "min")} to ${max ?? openEnd(answer, "max")}`;
  const deviation = answer.sd ?? Number.NaN;
  const mean = figureOf(answer, "mean");
  mean.isCertain ||= min === "1" && max === "1";
  const ties = answer.modes?.map(([first, last]): [string, string] => [`${first}`, `${last}`]);
  return { mean, ties, deviation, mode, min, max, range };
}

function linesOf({ bins, rows = [] }: Answer): (Row | Bin)[] {
  return bins ?? rows.map((row, index) => ("total" in row ? row : { ...row, total: index }));
}

const lowEnd = (line: Row | Bin) => ("total" in line ? line.total : line.from);
const highEnd = (line: Row | Bin) => ("total" in line ? line.total : line.to);

function originOf(answers: Answer[]): bigint {
  const lows = answers.flatMap((answer) => linesOf(answer).slice(0, 1).map(lowEnd));
  const highs = answers.flatMap((answer) => linesOf(answer).slice(-1).map(highEnd));
  const ends = [...lows, ...highs].map(Number);
  const span = Math.max(...ends) - Math.min(...ends);
  const [first = 0] = lows;
  const isFar = Math.abs(Number(first)) > 1e9 * Math.max(span, 1);
  return isFar && Number.isInteger(Number(first)) ? BigInt(first) : 0n;
}

function runningSums(chances: Float64Array, start: number): Float64Array {
  let sum = start;
  return chances.map((chance) => {
    sum += chance;
    return Math.min(sum, 1);
  });
}

/** Where the totals lie that the table leaves out. */
function sideOf({ beyond, beyond_text, min, max }: Answer): "none" | "above" | "below" | "unknown" {
  if (!beyond && !beyond_text) return "none";
  if (min !== undefined && min !== null) return "above";
  return max !== undefined && max !== null ? "below" : "unknown";
}

function waysOf(answer: Answer): Series["ways"] {
  if (!answer.denominator || !answer.rows) return undefined;
  const denominator = BigInt(answer.denominator);
  const counts = answer.rows.map((row) => BigInt(row.count ?? 0));
  const listed = counts.reduce((sum, count) => sum + count, 0n);
  const side = sideOf(answer);
  let passed = side === "below" ? denominator - listed : 0n;
  const before = [passed];
  for (const count of counts) {
    passed += count;
    before.push(passed);
  }
  return {
    before,
    all: side === "none" ? listed : denominator,
    denominator,
    isCumulative: side !== "unknown",
  };
}

function seriesOf(answer: Answer, origin: bigint): Series {
  const lines = linesOf(answer);
  const place = (total: Total) =>
    typeof total === "bigint" ? Number(total - origin) : total - Number(origin);
  const names = new Map<number, string>();
  const tiny = new Map<number, string>();
  lines.forEach((line, row) => {
    const [low, high] = [lowEnd(line), highEnd(line)];
    if ("total_fraction" in line) names.set(row, String(line.total_fraction));
    else if (low !== high) names.set(row, `${low} to ${high}`);
    else if (origin || typeof low === "bigint") names.set(row, String(low));
    if (answer.yes_or_no) names.set(row, low ? "yes" : "no");
    if (line.p_text) tiny.set(row, line.p_text);
  });
  answer.rows?.forEach((line, row) => {
    if ("outcome" in line) names.set(row, outcomeName(line));
  });

  const exactly = Float64Array.from(lines, (line) => line.p);
  const side = sideOf(answer);
  const beyondIf = (wanted: typeof side) => (side === wanted ? (answer.beyond ?? 0) : 0);
  const bound = answer.error_bound ?? 0;
  const summedSlack = bound * (lines.length + 1) + beyondIf("unknown");
  const series: Series = {
    ...headingOf(answer),
    summary: summaryOf(answer),
    isBinned: answer.bins !== undefined,
    from: Float64Array.from(lines, (line) => place(lowEnd(line))),
    to: Float64Array.from(lines, (line) => place(highEnd(line))),
    names,
    tiny,
    chances: {
      exactly,
      "at-least": runningSums(exactly.toReversed(), beyondIf("above")).reverse(),
      "at-most": runningSums(exactly, beyondIf("below")),
    },
    slack: { exactly: bound, "at-least": summedSlack, "at-most": summedSlack },
    beyond: side === "none" ? undefined : figureOf(answer, "beyond"),
    ways: waysOf(answer),
  };
  if (series.summary?.mode !== undefined && !series.isBinned) {
    const name = (row: number) => names.get(row) ?? String(series.from[row]);
    series.summary.ties = tiedRows(series).map(([first, last]) => [name(first), name(last)]);
  }
  return series;
}

export function leftOut(count: number): string[] {
  return count > MOST_SERIES
    ? [`Only the first ${MOST_SERIES} of ${count} are shown. The CSV has all.`]
    : [];
}

export function tablesOf(answers: Answer[], warnings: string[], most = MOST_SERIES): Tables {
  const shown = answers.slice(0, most);
  const origin = originOf(shown);
  return {
    kind: "tables",
    series: shown.map((answer) => seriesOf(answer, origin)),
    count: answers.length,
    origin,
    remarks: [
      ...warnings.slice(0, MOST_REMARKS).map((warning) => clipped(warning, 2000)),
      ...leftOut(answers.length),
    ],
  };
}
