// Puts single rows of a series into words.

import { chanceAt, rowFrom } from "../engine/chances";
import type { Figure, Series } from "../engine/model";
import type { View } from "../state/state";
import { type Child, element } from "./dom";
import { fraction, grouped, ways } from "./format";

export const VIEW_NAMES: Record<View, string> = {
  exactly: "Exactly",
  "at-least": "At least",
  "at-most": "At most",
};

/** A bin's running chance belongs to one of its ends. */
export function rowName(series: Series, row: number, view: View): string {
  if (series.isNamed) return series.names[row] ?? "";
  const name = grouped(series.names[row] ?? "");
  return view === "exactly" ? name : (name.split(" to ").at(view === "at-least" ? 0 : -1) ?? name);
}

export function fractionAt(series: Series, row: number, view: View): string | undefined {
  const { counts = [], denominator } = series.views[view] ?? {};
  return counts[row] && denominator ? ways(BigInt(counts[row]), BigInt(denominator)) : undefined;
}

/** For a program's output. */
export function chanceOfAtLeast(series: Series, total: bigint): Figure {
  const row = rowFrom(series, total);
  return { ...chanceAt(series, row, "at-least"), fraction: fractionAt(series, row, "at-least") };
}

/** What stands under a figure: its fraction, or the interval of an estimate. */
export function smallPrint({ fraction: exact, interval }: Partial<Figure>): Child {
  const text = interval ? grouped(interval[2]) : exact?.includes("/") && fraction(exact);
  return text && element("small", {}, ` ${text}`);
}
