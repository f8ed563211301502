// Puts single rows of a series into words.

import { chanceAt, firstRow } from "../engine/chances";
import type { Figure, Series } from "../engine/model";
import type { View } from "../state/state";
import { grouped, ways } from "./format";

export const VIEW_NAMES: Record<View, string> = {
  exactly: "Exactly",
  "at-least": "At least",
  "at-most": "At most",
};

export function totalAt(series: Series, row: number): string {
  return series.names.get(row) ?? String(series.from[row]);
}

/** A bin's running chance belongs to one of its ends. */
export function rowName(series: Series, row: number, view: View): string {
  if (series.isNamed) return totalAt(series, row);
  const name = grouped(totalAt(series, row));
  return view === "exactly" ? name : (name.split(" to ").at(view === "at-least" ? 0 : -1) ?? name);
}

export function fractionAt(series: Series, row: number, view: View): string | undefined {
  if (!series.ways || (view !== "exactly" && !series.ways.isCumulative)) return undefined;
  const { before, all, denominator } = series.ways;
  const start = view === "at-most" ? 0n : (before[row] ?? 0n);
  const end = view === "at-least" ? all : (before[row + 1] ?? 0n);
  return ways(end - start, denominator);
}

/** For a program's output, whose totals are whole and all listed. */
export function chanceOfAtLeast(series: Series, total: bigint): Figure {
  const count = series.from.length;
  const row = firstRow(count, (row) => BigInt(totalAt(series, row)) >= total);
  if (row === count) return { value: 0 };
  return { ...chanceAt(series, row, "at-least"), fraction: fractionAt(series, row, "at-least") };
}
