// Adds to the engine's CSV what only the page knows: the view, the threshold and fixed parameters.

import { sameName, type View } from "../state/state";
import { chanceAt, isLabelled } from "./chances";
import type { Figure, Series } from "./model";

export interface Column {
  name: string;
  /** One for each line under the header, or one for them all. */
  cells: string[] | string;
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function textCell(text: string): string {
  if (/^-?\d+(\.\d+)?$/.test(text)) return text;
  const line = text.replace(/\p{Cc}/gu, " ");
  const tame = /^\s*[-=+@＝＋－＠]/.test(line) ? `'${line}` : line;
  return /[",;]/.test(tame) ? `"${tame.replaceAll('"', '""')}"` : tame;
}

/** `figures` has one for each line. A second column tells of those that are only bounded. */
function chanceColumns(name: string, figures: (Figure | undefined)[]): Column[] {
  const bounds = figures.map((figure) => (figure?.slack ? `${figure.slack}` : ""));
  return [
    { name, cells: figures.map((figure) => figure?.digits ?? "") },
    ...(bounds.some(Boolean) ? [{ name: `${name}_error_bound`, cells: bounds }] : []),
  ];
}

function byLine(
  all: Series[],
  figure: (series: Series, row: number, index: number) => Figure | undefined,
) {
  return all.flatMap((series, index) =>
    series.names.map((_, row) => (isLabelled(series) ? undefined : figure(series, row, index))),
  );
}

export function viewColumns(all: Series[], view: View): Column[] {
  if (view === "exactly" || all.every(isLabelled)) return [];
  const figures = byLine(all, (series, row) => chanceAt(series, row, view));
  return chanceColumns(`p_${view.replace("-", "_")}`, figures);
}

export function thresholdColumn(total: string): Column {
  return { name: "threshold", cells: textCell(total) };
}

/** `chances` has the chance of at least the threshold for each series. */
export function thresholdChanceColumns(all: Series[], chances: (Figure | undefined)[]): Column[] {
  const figures = byLine(all, (_series, _row, index) => chances[index]);
  return chanceColumns("p_threshold", figures);
}

/** The swept parameters have their columns already. */
export function parameterColumns(settings: string[], swept: string[]): Column[] {
  return settings.flatMap((setting) => {
    const [name = "", ...value] = setting.split("=");
    if (swept.some((other) => sameName(other, name))) return [];
    return [{ name: `${name}_parameter`, cells: textCell(value.join("=")) }];
  });
}

/** The engine writes no line end within a cell, so each line is a record. */
export function withColumns(csv: string, columns: Column[]): string {
  const lines = csv.split("\n").slice(0, -1);
  const cell = ({ name, cells }: Column, line: number) => {
    if (line === 0) return textCell(name);
    return typeof cells === "string" ? cells : cells[line - 1];
  };
  return lines
    .map((start, line) => `${[start, ...columns.map((column) => cell(column, line))].join(",")}\n`)
    .join("");
}
