// Looks up the chance that a view shows for a series, for the tables, the chart and the files.

import type { View } from "../state/state";
import type { Figure, Heading, Series } from "./model";

/** Whether its outcomes are words, which no axis of totals has a place for. */
export const isLabelled = ({ isYesOrNo, isNamed }: Heading): boolean => isYesOrNo || isNamed;

export const hasTotals = (heading: Heading): boolean => !isLabelled(heading) && !heading.isFigure;

export const viewFor = (series: Series, view: View): View =>
  isLabelled(series) && !series.order ? "exactly" : view;

export function chanceAt({ views, absent }: Series, row: number, view: View): Figure {
  const { digits, texts, intervals } = views[view] ?? views.exactly;
  return {
    value: Number(digits[row] ?? 0),
    text: texts[row] ?? absent,
    interval: intervals?.[row],
  };
}

/** For a program's output, whose totals are whole and all listed: the first row from `total` on. */
export function rowFrom({ names }: Series, total: bigint): number {
  const row = names.findIndex((name) => BigInt(name) >= total);
  return row < 0 ? names.length : row;
}
