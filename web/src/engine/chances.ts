// The chance that a view shows for a series. The tables, the chart and the files all read it here.

import type { View } from "../state/state";
import type { Figure, Heading, Series } from "./model";

/** Sums of doubles cannot be trusted below this. */
const UNDERFLOW = 1e-300;

/** Whether its outcomes are words, which have no order to add up along. */
export const isLabelled = ({ isYesOrNo, isNamed }: Heading): boolean => isYesOrNo || isNamed;

export const viewFor = (series: Series, view: View): View =>
  isLabelled(series) ? "exactly" : view;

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

/** The row that holds the total at `place`, if there is one. */
export function rowAt({ from, to }: Series, place: number): number | undefined {
  const row = firstRow(to.length, (row) => (to[row] ?? 0) >= place);
  return (from[row] ?? Infinity) <= place ? row : undefined;
}

/** The chance at any place on the axis, whether or not the series can roll that total. */
export function chanceAtPlace(series: Series, place: number, view: View): Figure {
  const own = rowAt(series, place);
  if (own !== undefined) return chanceAt(series, own, view);
  const { to, beyond, summary } = series;
  const next = firstRow(to.length, (row) => (to[row] ?? 0) > place);
  const row = { exactly: -1, "at-least": next, "at-most": next - 1 }[view];
  const figure: Figure =
    row >= 0 && row < to.length
      ? chanceAt(series, row, view)
      : { value: 0, slack: series.slack[view] };
  const isInOpenTail =
    (next === 0 && summary?.min === undefined) ||
    (next === to.length && summary?.max === undefined);
  if (!beyond || !isInOpenTail) return figure;
  return { value: figure.value, slack: (figure.slack ?? 0) + Math.max(beyond.value, UNDERFLOW) };
}
