// What to draw: the one description of a chart, behind the screen and the saved picture.

export interface Curve {
  label: string;
  /** Picks its colour and dashes. */
  series: number;
  /** Rising. */
  xs: number[];
  ys: number[];
  /** Those of `xs` that are marked. */
  dots: number[];
  /** How a line gets to the next point: a step changes height either first or last. */
  join: "straight" | "step-first" | "step-last";
  /** What to say when the cursor is at `x`. */
  read(x: number): { place: string; value: string } | undefined;
}

export interface Plot {
  title: string;
  xTitle: string;
  isChance: boolean;
  hasBars: boolean;
  curves: Curve[];
  /** Every place at which some curve has a point, rising. */
  places: number[];
  /** Words for the places 0, 1, 2 and so on, where the axis is not of numbers. */
  labels?: string[];
  /** What is left out. */
  remarks: string[];
}

export const MOST_CURVES = 24;
export const MOST_POINTS = 1000;

export function placesOf(curves: Curve[]): number[] {
  return [...new Set(curves.flatMap(({ xs }) => xs))].sort((a, b) => a - b);
}

export function notDrawn(count: number): string[] {
  return count > 0 ? [`${count} more ${count === 1 ? "is" : "are"} not drawn.`] : [];
}
