// The answers of a sweep, as one figure for each track at each value.

import {
  describeParameters,
  figureOf,
  headingOf,
  leftOut,
  MOST_REMARKS,
  MOST_SERIES,
  meanOf,
  outcomeName,
} from "./answers";
import type { Answer } from "./json";
import type { Figure, Heading, Sweep, Track } from "./model";

/** Notes that differ only in their numbers are given once, for the first value that has them. */
function notesOf(own: Answer[]): string[] {
  const kinds = new Map<string, string>();
  for (const point of own) {
    for (const note of point.notes ?? []) {
      const kind = note.replace(/-?\d+/g, "0");
      if (kinds.has(kind)) continue;
      const isCommon = own.every((answer) => answer.notes?.includes(note));
      kinds.set(kind, isCommon ? note : `with ${describeParameters(point)}: ${note}`);
    }
  }
  return [...kinds.values()].slice(0, MOST_REMARKS);
}

/** A roll with named outcomes has no mean, so each outcome's chance is a track. */
function outcomeTracks(heading: Heading, own: Answer[]): Track[] {
  const tables = own.map(({ rows = [] }) => new Map(rows.map((row, at) => [outcomeName(row), at])));
  const names = new Set(tables.flatMap((table) => [...table.keys()]));
  return [...names].map((name, index) => ({
    ...heading,
    ...(index > 0 && { reading: undefined, notes: [] }),
    label: `${name}: ${heading.label}`,
    isNamed: true,
    isChance: true,
    figures: tables.map((table, point) => {
      const [row, shown] = [table.get(name) ?? -1, own[point]?.shown];
      const { digits = [], texts = [], slack } = shown?.views?.exactly ?? {};
      return { value: Number(digits[row] ?? 0), text: texts[row] ?? shown?.absent ?? "0%", slack };
    }),
  }));
}

function tracksOf(own: Answer[], source: number): Track[] {
  const [first] = own;
  if (!first) return [];
  const exact = own.every((answer) => answer.exact);
  const heading = headingOf({ ...first, notes: notesOf(own), exact }, source);
  if (own.some((answer) => answer.rows)) return outcomeTracks(heading, own);
  const hasMeans = first.mean !== undefined;
  const figures = own.map((answer) => (hasMeans ? meanOf(answer) : figureOf(answer, "p")));
  return [{ ...heading, isChance: heading.isYesOrNo || !hasMeans, figures }];
}

/** Marks the highest of these tracks at each point, unless no figure there is surely lower. */
function markHighest(tracks: Track[], points: number): void {
  const doubt = ({ value, slack = 0 }: Figure) => 1e-12 * Math.abs(value) + slack;
  for (let point = 0; point < points; point++) {
    const figures = tracks.flatMap((track) => track.figures[point] ?? []);
    const bar = figures.reduce((most, it) => Math.max(most, it.value - doubt(it)), -Infinity);
    const highest = figures.filter((figure) => figure.value + doubt(figure) >= bar);
    if (highest.length < figures.length) for (const figure of highest) figure.isHighest = true;
  }
}

export function sweepOf(answers: Answer[], rollCount: number, threshold?: string): Sweep {
  const perRoll = answers.length / rollCount;
  const tracks = Array.from({ length: rollCount }, (_, roll) =>
    tracksOf(answers.slice(roll * perRoll, (roll + 1) * perRoll), roll),
  ).flat();
  const means = tracks.filter(({ isChance }) => !isChance);
  const chances = tracks.filter(({ isChance }) => isChance);
  markHighest(means, perRoll);
  markHighest(chances, perRoll);
  return {
    kind: "sweep",
    names: Object.keys(answers[0]?.parameters ?? {}),
    values: answers.slice(0, perRoll).map((answer) => Object.values(answer.parameters ?? {})),
    tracks: tracks.slice(0, MOST_SERIES),
    counts: { means: means.length, chances: chances.length },
    threshold,
    remarks: leftOut(tracks.length),
  };
}
