// A line for each roll: its reading, notes and main figures.

import { hasTotals } from "../engine/chances";
import type { Figure, Series, Summary, Sweep } from "../engine/model";
import type { Dice } from "./dice";
import { type Child, element, remark } from "./dom";
import * as format from "./format";
import type { ResultsHost } from "./host";
import { identity } from "./identity";
import { swatch } from "./palette";
import { describeValues } from "./plot-sweep";
import { smallPrint } from "./rows";

/** Further runs of tied modes are left to the table. */
const MOST_TIES = 4;

/** The chance of at least `total` for each series; a figure is missing while it is computed. */
export interface Threshold {
  total: string;
  chances: (Figure | undefined)[] | undefined;
}

function statistic(name: string, figure: Partial<Figure>, kind = ""): HTMLElement {
  const value = element("dd", {}, format.grouped(figure.text ?? "…"), smallPrint(figure));
  return element("div", { class: kind }, element("dt", {}, name), value);
}

function modes({ ties }: Summary): string {
  if (!ties) return "?";
  const runs = ties.slice(0, MOST_TIES).map(([first, last]) => {
    if (first === last) return first;
    return `${first} ${BigInt(last) - BigInt(first) > 1n ? "to" : "or"} ${last}`;
  });
  return [...runs, ...(ties.length > MOST_TIES ? ["others"] : [])].join(" or ");
}

function statistics({ summary, figure, isYesOrNo, samples }: Series): HTMLElement[] {
  if (figure) return [statistic("Value", figure)];
  if (!summary) return [];
  const { mean, deviation, range } = summary;
  if (isYesOrNo) return [statistic("Chance", mean)];
  // Plays tell neither the likeliest total nor the ends.
  if (samples) return [statistic("Mean", mean)];
  return [
    statistic("Mean", mean),
    statistic("Deviation", { text: deviation }),
    statistic("Mode", { text: modes(summary) }),
    statistic("Range", { text: range }),
  ];
}

export function summaryOfTables(
  all: Series[],
  threshold: Threshold | undefined,
  showsFractions: boolean,
  dice: Dice,
  host: ResultsHost,
): Child[] {
  return all.map((series, index) => {
    const chance = threshold?.chances?.[index];
    const asked =
      threshold &&
      hasTotals(series) &&
      statistic(
        `At least ${format.grouped(threshold.total)}`,
        { ...chance, fraction: showsFractions ? chance?.fraction : undefined },
        "asked",
      );
    const figures = [...statistics(series), ...(asked ? [asked] : [])];
    const lack = series.names.length
      ? "Its mean, deviation and mode are out of reach."
      : "It has no outcomes.";
    return element(
      "article",
      { class: series.isFigure ? "roll figure" : "roll" },
      identity(series, host, !series.isFigure && swatch(index)),
      figures.length > 0 && element("dl", {}, ...figures),
      ...dice(series),
      !series.summary && !series.isNamed && !series.isFigure && remark(lack),
    );
  });
}

export function summaryOfSweep(sweep: Sweep, dice: Dice, host: ResultsHost): Child[] {
  const { tracks, names } = sweep;
  const lead = `with ${describeValues(sweep, 0)}: `;
  const mark = (column: number) => names.length === 1 && swatch(column);
  return tracks.map((roll, column) => {
    if (roll.source === tracks[column - 1]?.source) return undefined;
    const outcomes = tracks.map(
      ({ source, outcome }, own) =>
        source === roll.source && element("li", {}, mark(own), element("bdi", {}, outcome ?? "")),
    );
    return element(
      "article",
      { class: "roll", "data-column": String(column) },
      identity(roll, host, !roll.isNamed && mark(column), lead),
      ...dice(roll),
      roll.isNamed && element("ul", { class: "outcomes" }, ...outcomes),
    );
  });
}

/** How the first of two rolls fares against the second. */
export function duel(chances: Figure[]): HTMLElement {
  const names = ["First is higher", "Tie", "Second is higher"];
  const figures = chances.map((chance, index) => statistic(names[index] ?? "", chance));
  return element(
    "article",
    { class: "roll duel" },
    element("h3", {}, "Head to head"),
    element("dl", {}, ...figures),
  );
}
