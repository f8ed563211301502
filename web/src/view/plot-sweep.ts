// What to draw for a sweep.

import type { Figure, Sweep } from "../engine/model";
import * as format from "./format";
import { type Curve, MOST_CURVES, MOST_POINTS, notDrawn, type Plot, placesOf } from "./plots";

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

  const curves = pairs
    .slice(0, MOST_CURVES)
    .map(({ label, roll, others, members }, series): Curve => {
      const byX = new Map(members.map((combination) => [xOf(combination), combination]));
      const figureAt = (x: number) =>
        scores.figures[roll * values.length + (byX.get(x) ?? Number.NaN)];
      const stride = Math.ceil(byX.size / MOST_POINTS);
      const xs = [...byX.keys()].sort((a, b) => a - b).filter((_, index) => index % stride === 0);
      return {
        label: others && rolls.length > 1 ? `${others}: ${label}` : others || label,
        series,
        xs,
        dots: xs,
        join: "straight",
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
    places: placesOf(curves),
    remarks: notDrawn(sweep.count * groups.size - curves.length),
  };
}
