// What to draw for tables: totals along an axis, or labelled bars.

import { chanceAt, chanceAtPlace, firstRow, isLabelled, rowAt } from "../engine/chances";
import type { Series, Tables } from "../engine/model";
import type { View } from "../state/state";
import * as format from "./format";
import { type Curve, MOST_CURVES, MOST_POINTS, notDrawn, type Plot, placesOf } from "./plots";
import { rowName, totalAt, VIEW_NAMES } from "./rows";

/** A table longer than this has each of its tails cut where the chance is `TAIL`. */
const SHORT = 60;
const TAIL = 1e-4;
/** More bars than this leave no room for their labels. */
const MOST_LABELS = 16;
/** A change between neighbours of this share of the chart's height is too large to thin out. */
const JUMP = 1 / 500;
const JOINS = { exactly: "straight", "at-least": "step-first", "at-most": "step-last" } as const;

/** What the curves of one chart share. */
interface Frame {
  view: View;
  low: number;
  high: number;
  /** The width of bin to which the heights of bins are scaled. */
  unit: number;
  nameOf(place: number): string;
}

/** The totals between which nearly all of a table lies. */
function coreOf(series: Series): [number, number] | undefined {
  const { from, to, chances } = series;
  const count = from.length;
  if (count === 0) return undefined;
  const tail = count > SHORT || series.beyond || series.isBinned ? TAIL : -1;
  const first = firstRow(count - 1, (row) => (chances["at-most"][row] ?? 0) > tail);
  const end = firstRow(count, (row) => (chances["at-least"][row] ?? 0) <= tail);
  return [from[first] ?? 0, to[Math.max(first, end - 1)] ?? 0];
}

function widthAt(series: Series, row: number): number {
  return (series.to[row] ?? 0) - (series.from[row] ?? 0) + 1;
}

function curveOf(series: Series, index: number, { view, low, high, unit, nameOf }: Frame): Curve {
  const { from, isBinned } = series;
  const weight = { exactly: 0.5, "at-least": 0, "at-most": 1 }[view];
  const xAt = (row: number) => (from[row] ?? 0) + weight * (widthAt(series, row) - 1);
  const isScaled = isBinned && view === "exactly";
  const yAt = (row: number) =>
    (series.chances[view][row] ?? 0) * (isScaled ? unit / widthAt(series, row) : 1);

  const start = firstRow(from.length, (row) => xAt(row) >= low);
  const end = firstRow(from.length, (row) => xAt(row) > high);
  const all = Array.from({ length: end - start }, (_, offset) => start + offset);
  const stride = Math.ceil(all.length / MOST_POINTS);
  const jump = JUMP * all.reduce((most, row) => Math.max(most, yAt(row)), 0);
  const breaksAfter = (row: number) =>
    xAt(row + 1) - xAt(row) > 1 || Math.abs(yAt(row + 1) - yAt(row)) > jump;
  const rows = all.filter(
    (row) =>
      (row - start) % stride === 0 || row === end - 1 || breaksAfter(row) || breaksAfter(row - 1),
  );
  const xs = rows.map(xAt);
  return {
    label: series.label,
    series: index,
    xs,
    ys: rows.map(yAt),
    dots: xs,
    // The running chance is known only at the ends of bins, and climbs between them.
    join: isBinned ? "straight" : JOINS[view],
    read(x) {
      const row = rowAt(series, x);
      const total = row === undefined ? nameOf(x) : rowName(series, row, view);
      const value = format.percent(chanceAtPlace(series, x, view));
      return { place: `${VIEW_NAMES[view]} ${total}`, value };
    },
  };
}

/** Takes a line down to 0 beside each impossible total, and a step out to the chart's edges. */
function completed(curve: Curve, series: Series, { view, low, high }: Frame): Curve {
  if (series.isBinned) return curve;
  const wanted = view === "exactly" ? curve.xs.flatMap((x) => [x - 1, x + 1]) : [];
  const added = [low, high, ...wanted].filter(
    (x) => x >= low && x <= high && rowAt(series, x) === undefined,
  );
  const xs = [...new Set([...curve.xs, ...added])].sort((a, b) => a - b);
  return { ...curve, xs, ys: xs.map((x) => chanceAtPlace(series, x, view).value) };
}

function plotOfLabels({ series: all, count }: Tables): Plot {
  const shown = all.slice(0, MOST_CURVES);
  const tables = shown.map(
    (one) => new Map(Array.from(one.from, (_, row) => [totalAt(one, row), row])),
  );
  const peaks = new Map<string, number>(
    shown.some((one) => one.isYesOrNo)
      ? [
          ["no", 0],
          ["yes", 0],
        ]
      : [],
  );
  shown.forEach(({ chances }, index) => {
    for (const [name, row] of tables[index] ?? []) {
      peaks.set(name, Math.max(peaks.get(name) ?? 0, chances.exactly[row] ?? 0));
    }
  });
  const likeliest = new Map([...peaks].sort((a, b) => b[1] - a[1]).slice(0, MOST_LABELS));
  const labels = [...peaks.keys()].filter((name) => likeliest.has(name));
  const xs = labels.map((_, x) => x);
  const curves = shown.map((one, series): Curve => {
    const figureAt = (x: number) => {
      const row = tables[series]?.get(labels[x] ?? "");
      return row === undefined
        ? { value: 0, slack: one.slack.exactly }
        : chanceAt(one, row, "exactly");
    };
    return {
      label: one.label,
      series,
      xs,
      ys: xs.map((x) => figureAt(x).value),
      dots: [],
      join: "straight",
      read: (x) => ({ place: labels[x] ?? "", value: format.percent(figureAt(x)) }),
    };
  });
  const rest = `Only the likeliest ${labels.length} of ${peaks.size} outcomes are drawn.`;
  return {
    title: "Chance of each outcome",
    xTitle: "outcome",
    isChance: true,
    hasBars: true,
    curves,
    places: xs,
    labels,
    remarks: [...(peaks.size > labels.length ? [rest] : []), ...notDrawn(count - shown.length)],
  };
}

export function plotOfTables(tables: Tables, view: View): Plot {
  const { series: all, count, origin } = tables;
  const labelled = all.filter(isLabelled).length;
  if (labelled === all.length) return plotOfLabels(tables);
  const shown = [...all.entries()].filter(([, one]) => !isLabelled(one)).slice(0, MOST_CURVES);
  const series = shown.map(([, one]) => one);
  const ends = series.flatMap((one) => coreOf(one) ?? []);
  const [first] = series;
  const unit =
    first && series.every(({ isBinned }) => isBinned) ? widthAt(first, first.from.length >> 1) : 1;
  const nameOf = (place: number) => {
    for (const one of series) {
      const row = rowAt(one, place);
      if (row !== undefined) return rowName(one, row, view);
    }
    return format.grouped(String(Number.isInteger(place) ? origin + BigInt(place) : place));
  };
  const frame = { view, low: Math.min(...ends), high: Math.max(...ends), unit, nameOf };
  const titles = {
    exactly:
      unit > 1
        ? `Chance of each range of ${unit.toLocaleString("en")} totals`
        : "Chance of each total",
    "at-least": "Chance of at least each total",
    "at-most": "Chance of at most each total",
  };
  const bare = shown.map(([index, one]) => curveOf(one, index, frame));
  // Fractions have no next total at which a line could come down to 0.
  const hasFractions = series.some((one) => !one.isBinned && !one.from.every(Number.isInteger));
  const isFew = placesOf(bare).length <= (bare.length === 1 ? 150 : 5);
  const hasBars = view === "exactly" && (hasFractions || isFew);
  const curves = hasBars
    ? bare
    : bare.map((curve) => completed(curve, all[curve.series] as Series, frame));
  return {
    title: titles[view],
    xTitle: origin ? `total, counted from ${format.grouped(String(origin))}` : "total",
    isChance: true,
    hasBars,
    curves,
    places: placesOf(curves),
    remarks: [
      ...(labelled ? ["Rolls with yes/no or named outcomes are in the tables only."] : []),
      ...notDrawn(count - labelled - curves.length),
    ],
  };
}
