// The engine's JSON, and its rearrangement into what the page shows.

import type { Output, Row, Stats, Table, Total } from "../../../crates/pipsum-wasm/js/public";
import type { Figure, Heading, Series, Summary, Sweep, Tables } from "./model";

interface Bin {
  from: Total;
  to: Total;
  p: number;
  p_text?: string;
}

/** One output of any question that the page asks. */
export interface Answer extends Output, Partial<Omit<Table & Stats, keyof Output>> {
  bins?: Bin[];
  roll?: string;
  parameters?: Record<string, Total | string>;
  yes_or_no?: boolean;
  cut_short?: boolean;
}

/** The page would stall on more. */
const MOST_SERIES = 200;
const MOST_REMARKS = 20;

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

function headingOf(answer: Answer): Heading {
  return {
    label: clipped(answer.roll ?? answer.label, 300) + (answer.cut_short ? " (cut short)" : ""),
    reading: answer.reading && clipped(answer.reading, 2000),
    notes: answer.notes?.slice(0, MOST_REMARKS) ?? [],
    isExact: answer.exact,
    isCutShort: answer.cut_short ?? false,
    isYesOrNo: answer.yes_or_no ?? false,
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
  return { mean: figureOf(answer, "mean"), deviation, mode, min, max, range };
}

const linesOf = (answer: Answer): (Row | Bin)[] => answer.bins ?? answer.rows ?? [];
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
    if (line.p_text) tiny.set(row, line.p_text);
  });

  const exactly = Float64Array.from(lines, (line) => line.p);
  const side = sideOf(answer);
  const beyondIf = (wanted: typeof side) => (side === wanted ? (answer.beyond ?? 0) : 0);
  const bound = answer.error_bound ?? 0;
  const summedSlack = bound * (lines.length + 1) + beyondIf("unknown");
  return {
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
}

function leftOut(count: number): string[] {
  return count > MOST_SERIES
    ? [`Only the first ${MOST_SERIES} of ${count} are shown. The CSV has all.`]
    : [];
}

export function tablesOf(answers: Answer[], warnings: string[]): Tables {
  const shown = answers.slice(0, MOST_SERIES);
  const origin = originOf(shown);
  return {
    kind: "tables",
    series: shown.map((answer) => seriesOf(answer, origin)),
    origin,
    remarks: [
      ...warnings.slice(0, MOST_REMARKS).map((warning) => clipped(warning, 2000)),
      ...leftOut(answers.length),
    ],
  };
}

export function sweepOf(answers: Answer[], rollCount: number): Sweep {
  const perRoll = answers.length / rollCount;
  const shown = answers.slice(0, MOST_SERIES * perRoll);
  const rolls = shown.flatMap((first, index) => {
    if (index % perRoll) return [];
    const own = shown.slice(index, index + perRoll);
    const notes = [...new Set(own.flatMap((answer) => answer.notes ?? []))];
    return [headingOf({ ...first, notes, exact: own.every((answer) => answer.exact) })];
  });
  return {
    kind: "sweep",
    names: Object.keys(answers[0]?.parameters ?? {}),
    values: answers.slice(0, perRoll).map((answer) => Object.values(answer.parameters ?? {})),
    rolls,
    means: shown.map((answer) => figureOf(answer, "mean")),
    remarks: leftOut(rollCount),
  };
}
