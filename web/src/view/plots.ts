// What to draw: the one description of a chart, behind the screen and the saved picture.

import type { Interval } from "../engine/model";
import type { Named } from "./names";

/** A place at which a curve can be read. */
export interface Mark {
  x: number;
  y: number;
  /** Whether it has a dot or a bar. An impossible total has none. */
  isDrawn: boolean;
  /** What to say when the cursor is there. */
  place: string;
  text: string;
  interval?: Interval | null;
}

export interface Curve extends Named {
  /** Picks its colour and dashes. */
  series: number;
  /** Both rise. */
  marks: Mark[];
  corners: [x: number, y: number][];
}

export interface Plot {
  title: string;
  xTitle: string;
  isChance: boolean;
  hasBars: boolean;
  curves: Curve[];
  /** Every place at which some curve has a mark, rising. */
  places: number[];
  /** Words for the places 0, 1, 2 and so on, where the axis is not of numbers. */
  labels?: string[];
  /** The name of each place, where the totals are fractions, which round numbers would miss. */
  fractions?: Map<number, string>;
  /** What is left out. */
  remarks: string[];
}

export const MOST_CURVES = 24;

export function placesOf(curves: Curve[]): number[] {
  return [...new Set(curves.flatMap(({ marks }) => marks.map(({ x }) => x)))].sort((a, b) => a - b);
}

export const markAt = ({ marks }: Curve, at?: number) => marks.find(({ x }) => x === at);

export function notDrawn(count: number): string[] {
  return count > 0 ? [`${count} more ${count === 1 ? "is" : "are"} not drawn.`] : [];
}
