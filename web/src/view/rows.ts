// Reads single rows of a series.

import type { Figure, Series } from "../engine/model";
import type { View } from "../state/state";
import { ways } from "./format";

export const VIEW_NAMES: Record<View, string> = {
  exactly: "Exactly",
  "at-least": "At least",
  "at-most": "At most",
};

/** Sums of doubles cannot be trusted below this. */
const UNDERFLOW = 1e-300;

export function totalAt(series: Series, row: number): string {
  return series.names.get(row) ?? String(series.from[row]);
}

export function chanceAt(series: Series, row: number, view: View): Figure {
  const { beyond, summary, chances } = series;
  const value = chances[view][row] ?? 0;
  const isWhole = !beyond && !series.isBinned;
  const isLowest = row === 0 && (isWhole || summary?.min !== undefined);
  const isHighest = row === series.from.length - 1 && (isWhole || summary?.max !== undefined);
  const certain = { exactly: isLowest && isHighest, "at-least": isLowest, "at-most": isHighest };
  const isAlone = { exactly: true, "at-least": isHighest, "at-most": isLowest }[view];
  const slack = series.slack[view] || (!isAlone && value < UNDERFLOW ? UNDERFLOW : 0);
  return {
    value,
    slack,
    tiny: isAlone ? series.tiny.get(row) : undefined,
    isCertain: certain[view] && !slack,
  };
}

export function fractionAt(series: Series, row: number, view: View): string | undefined {
  if (!series.ways || (view !== "exactly" && !series.ways.isCumulative)) return undefined;
  const { before, all, denominator } = series.ways;
  const start = view === "at-most" ? 0n : (before[row] ?? 0n);
  const end = view === "at-least" ? all : (before[row + 1] ?? 0n);
  return ways(end - start, denominator);
}

/** The first of `count` rows for which `isPast` holds, or `count`. */
export function firstRow(count: number, isPast: (row: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** For a program's output, whose totals are whole and all listed. */
export function chanceOfAtLeast(series: Series, total: bigint): Figure {
  const count = series.from.length;
  const row = firstRow(count, (row) => BigInt(totalAt(series, row)) >= total);
  if (row === count) return { value: 0 };
  return { ...chanceAt(series, row, "at-least"), fraction: fractionAt(series, row, "at-least") };
}
