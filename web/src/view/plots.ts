// What to draw for tables and for sweeps.

import type { Figure, Series, Sweep, Tables } from "../engine/model";
import type { View } from "../state/state";
import * as format from "./format";
import { chanceAt, firstRow, totalAt, VIEW_NAMES } from "./rows";

export interface Curve {
  label: string;
  /** Rising. */
  xs: number[];
  ys: number[];
  /** What to say when the cursor is at `x`. */
  read(x: number): { place: string; value: string } | undefined;
}

export interface Plot {
  title: string;
  xTitle: string;
  isChance: boolean;
  hasBars: boolean;
  curves: Curve[];
  /** How many more curves there are than can be told apart. */
  leftOut: number;
}

export const MOST_CURVES = 24;
const MOST_POINTS = 1000;
/** A table longer than this has each of its tails cut where the chance is `TAIL`. */
const SHORT = 60;
const TAIL = 1e-4;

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

/** `unit` is the width of bin to which the heights of bins are scaled. */
function curveOf(series: Series, view: View, [low, high]: [number, number], unit: number): Curve {
  const { from, to } = series;
  const count = from.length;
  const weight = { exactly: 0.5, "at-least": 0, "at-most": 1 }[view];
  const xAt = (row: number) => (from[row] ?? 0) + weight * (widthAt(series, row) - 1);
  const isScaled = series.isBinned && view === "exactly";
  const yAt = (row: number) =>
    (series.chances[view][row] ?? 0) * (isScaled ? unit / widthAt(series, row) : 1);

  const start = firstRow(count, (row) => xAt(row) >= low);
  const end = firstRow(count, (row) => xAt(row) > high);
  const stride = Math.ceil((end - start) / MOST_POINTS);
  const rows: number[] = [];
  // The highest of each run of rows stands for the run, so that no spike is lost.
  for (let row = start; row < end; row++) {
    if ((row - start) % stride === 0) rows.push(row);
    else if (yAt(row) > yAt(rows.at(-1) ?? row)) rows[rows.length - 1] = row;
  }
  return {
    label: series.label,
    xs: rows.map(xAt),
    ys: rows.map(yAt),
    read(x) {
      const row = firstRow(count, (row) => (to[row] ?? 0) >= x);
      if (!((from[row] ?? Infinity) <= x)) return undefined;
      const place = `${VIEW_NAMES[view]} ${rowName(series, row, view)}`;
      return { place, value: format.percent(chanceAt(series, row, view)) };
    },
  };
}

/** A bin's running chance belongs to one of its ends. */
export function rowName(series: Series, row: number, view: View): string {
  const name = totalAt(series, row);
  return view === "exactly" ? name : (name.split(" to ").at(view === "at-least" ? 0 : -1) ?? name);
}

export function plotOfTables({ series: all, origin }: Tables, view: View): Plot {
  const series = all.slice(0, MOST_CURVES);
  const ends = series.flatMap((one) => coreOf(one) ?? []);
  const window: [number, number] = [Math.min(...ends), Math.max(...ends)];
  const [first] = series;
  const unit =
    first && series.every(({ isBinned }) => isBinned) ? widthAt(first, first.from.length >> 1) : 1;
  const titles = {
    exactly:
      unit > 1
        ? `Chance of each range of ${unit.toLocaleString("en")} totals`
        : "Chance of each total",
    "at-least": "Chance of at least each total",
    "at-most": "Chance of at most each total",
  };
  const curves = series.map((one) => curveOf(one, view, window, unit));
  const places = new Set(curves.flatMap(({ xs }) => xs));
  return {
    title: titles[view],
    xTitle: origin ? `total, counted from ${origin}` : "total",
    isChance: true,
    hasBars: view === "exactly" && places.size <= (curves.length === 1 ? 150 : 5),
    curves,
    leftOut: all.length - series.length,
  };
}

/** The figures of a sweep that are on show: its means, or its chances of at least a total. */
export interface Scores {
  subject: string;
  figures: Figure[];
  isChance(roll: number): boolean;
}

export function describeValues(sweep: Sweep, combination: number, skip = 0): string {
  const pairs = sweep.names.map((name, index) => `${name} = ${sweep.values[combination]?.[index]}`);
  return pairs.slice(skip).join(", ");
}

/** The first swept parameter runs along the axis, and each value of the others is a curve. */
export function plotOfSweep(sweep: Sweep, scores: Scores): Plot {
  const { names, values, rolls } = sweep;
  // Values that are rolls or labels have no size, so they stand in their order.
  const firsts = [...new Set(values.map(([first]) => first))];
  const places = firsts.some((first) => typeof first === "string")
    ? new Map(firsts.map((first, index) => [first, index + 1]))
    : undefined;
  const xOf = (combination: number) => {
    const first = values[combination]?.[0];
    return places?.get(first) ?? Number(first);
  };
  const groups = new Map<string, number[]>();
  values.forEach((_, combination) => {
    const others = describeValues(sweep, combination, 1);
    if (!groups.get(others)?.push(combination)) groups.set(others, [combination]);
  });
  const shown = [...groups].slice(0, MOST_CURVES);
  const pairs = rolls.flatMap(({ label }, roll) =>
    shown.map(([others, members]) => ({ label, roll, others, members })),
  );

  const curves = pairs.slice(0, MOST_CURVES).map(({ label, roll, others, members }): Curve => {
    const byX = new Map(members.map((combination) => [xOf(combination), combination]));
    const figureAt = (x: number) =>
      scores.figures[roll * values.length + (byX.get(x) ?? Number.NaN)];
    const stride = Math.ceil(byX.size / MOST_POINTS);
    const xs = [...byX.keys()].sort((a, b) => a - b).filter((_, index) => index % stride === 0);
    return {
      label: others && rolls.length > 1 ? `${others}: ${label}` : others || label,
      xs,
      ys: xs.map((x) => figureAt(x)?.value ?? 0),
      read(x) {
        const figure = figureAt(x);
        return (
          figure && {
            place: `${names[0]} = ${places ? firsts[x - 1] : x}`,
            value: format.mean(figure, scores.isChance(roll)),
          }
        );
      },
    };
  });
  return {
    title: `${scores.subject}, by ${names[0]}`,
    xTitle: names[0] ?? "",
    isChance: rolls.every((_, roll) => scores.isChance(roll)),
    hasBars: false,
    curves,
    leftOut: rolls.length * groups.size - curves.length,
  };
}
