// The answers of a sweep, as one figure for each curve at each value.

import {
  describeParameters,
  headingOf,
  leftOut,
  MOST_REMARKS,
  MOST_SERIES,
  meanOf,
  outcomeName,
} from "./answers";
import type { Answer } from "./json";
import type { Figure, Heading, Sweep } from "./model";

interface Track {
  heading: Heading;
  figures: Figure[];
}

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
    heading: {
      ...heading,
      ...(index > 0 && { reading: undefined, notes: [] }),
      label: `${name}: ${heading.label}`,
      isNamed: true,
    },
    figures: tables.map((table, point) => {
      const [row, shown] = [table.get(name) ?? -1, own[point]?.shown];
      const { digits = [], texts = [], slack } = shown?.views?.exactly ?? {};
      const text = texts[row] ?? shown?.absent ?? "0%";
      return { value: Number(digits[row] ?? 0), digits: digits[row] ?? "0", text, slack };
    }),
  }));
}

function tracksOf(own: Answer[], source: number): Track[] {
  const [first] = own;
  if (!first) return [];
  const heading = headingOf(
    {
      ...first,
      notes: notesOf(own),
      exact: own.every((answer) => answer.exact),
      // `(@n)d10>=8` asks yes or no of one die but counts several, and all are then means.
      yes_or_no: own.every((answer) => answer.yes_or_no),
    },
    source,
  );
  if (own.some((answer) => answer.mean === undefined && answer.rows))
    return outcomeTracks(heading, own);
  return [{ heading, figures: own.map((answer) => meanOf(answer, heading.isYesOrNo)) }];
}

export function sweepOf(answers: Answer[], rollCount: number): Sweep {
  const perRoll = answers.length / rollCount;
  const tracks = Array.from({ length: rollCount }, (_, roll) =>
    tracksOf(answers.slice(roll * perRoll, (roll + 1) * perRoll), roll),
  ).flat();
  const shown = tracks.slice(0, MOST_SERIES);
  return {
    kind: "sweep",
    names: Object.keys(answers[0]?.parameters ?? {}),
    values: answers.slice(0, perRoll).map((answer) => Object.values(answer.parameters ?? {})),
    rolls: shown.map(({ heading }) => heading),
    count: tracks.length,
    means: shown.flatMap(({ figures }) => figures),
    remarks: leftOut(tracks.length),
  };
}
