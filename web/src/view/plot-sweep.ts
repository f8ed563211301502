// What to draw for a sweep.

import type { Figure, Sweep } from "../engine/model";
import { grouped } from "./format";
import { shortNames } from "./names";
import { type Curve, MOST_CURVES, notDrawn, type Plot, placesOf } from "./plots";

const MOST_POINTS = 1000;

/** The figures of a sweep that are on show: its means, or its chances of at least a total. */
export interface Scores {
  subject: string;
  figures: Figure[];
  isChance(roll: number): boolean;
}

/** The values of a combination, but for that of the parameter at `skip`. */
export function describeValues(sweep: Sweep, combination: number, skip = -1): string {
  const pairs = sweep.names.map((name, index) => `${name} = ${sweep.values[combination]?.[index]}`);
  return pairs.filter((_, index) => index !== skip).join(", ");
}

/** The swept parameter at `axis` runs along the axis, and each value of the others is a curve. */
export function plotOfSweep(sweep: Sweep, scores: Scores, axis: number): Plot {
  const { values, rolls } = sweep;
  const name = sweep.names[axis] ?? "";
  // Values that are rolls or labels have no size, so they stand in their order.
  const along = [...new Set(values.map((own) => own[axis]))];
  const hasWords = along.some((value) => typeof value === "string");
  const places = new Map(along.map((value, index) => [value, hasWords ? index : Number(value)]));
  const groups = new Map<string, number[]>();
  values.forEach((_, combination) => {
    const others = describeValues(sweep, combination, axis);
    if (!groups.get(others)?.push(combination)) groups.set(others, [combination]);
  });
  const shown = [...groups].slice(0, MOST_CURVES);
  const pairs = shortNames(rolls.map(({ label }) => label)).flatMap((label, roll) =>
    shown.map(([others, members]) => ({ label, roll, others, members })),
  );

  const curves = pairs
    .slice(0, MOST_CURVES)
    .map(({ label, roll, others, members }, series): Curve => {
      const all = members.map((combination) => {
        const figure = scores.figures[roll * values.length + combination];
        const value = values[combination]?.[axis];
        const [x, y] = [places.get(value) ?? 0, figure?.value ?? 0];
        const text = grouped(figure?.text ?? "");
        return { x, y, isDrawn: true, place: `${name} = ${value}`, text };
      });
      const stride = Math.ceil(all.length / MOST_POINTS);
      const marks = all.sort((a, b) => a.x - b.x).filter((_, index) => index % stride === 0);
      return {
        label: others && rolls.length > 1 ? `${others}: ${label}` : others || label,
        series,
        marks,
        corners: marks.map(({ x, y }) => [x, y]),
      };
    });
  return {
    title: `${scores.subject}, by ${name}`,
    xTitle: name,
    isChance: rolls.every((_, roll) => scores.isChance(roll)),
    hasBars: false,
    curves,
    places: placesOf(curves),
    labels: hasWords ? along.map(String) : undefined,
    remarks: notDrawn(sweep.count * groups.size - curves.length),
  };
}
