// The answers of a sweep, as one figure for each curve at each value.

import {
  type Answer,
  figureOf,
  headingOf,
  leftOut,
  MOST_REMARKS,
  MOST_SERIES,
  outcomeName,
} from "./answers";
import type { Figure, Heading, Sweep } from "./model";

interface Track {
  heading: Heading;
  figures: Figure[];
}

/** Notes that differ only in their numbers are given once, for the first value that has them. */
function notesOf(own: Answer[]): string[] {
  const kinds = new Map<string, string>();
  for (const { notes = [], parameters = {} } of own) {
    for (const note of notes) {
      const kind = note.replace(/-?\d+/g, "0");
      if (kinds.has(kind)) continue;
      const values = Object.entries(parameters).map(([name, value]) => `${name} = ${value}`);
      const isCommon = own.every((answer) => answer.notes?.includes(note));
      kinds.set(kind, isCommon ? note : `with ${values.join(", ")}: ${note}`);
    }
  }
  return [...kinds.values()].slice(0, MOST_REMARKS);
}

/** A roll with named outcomes has no mean, so each outcome's chance is a track. */
function outcomeTracks(heading: Heading, own: Answer[]): Track[] {
  const tables = own.map(({ rows = [] }) => new Map(rows.map((row) => [outcomeName(row), row])));
  const names = new Set(tables.flatMap((table) => [...table.keys()]));
  return [...names].map((name, index) => ({
    heading: {
      ...heading,
      ...(index > 0 && { reading: undefined, notes: [] }),
      label: `${name}: ${heading.label}`,
      isNamed: true,
    },
    figures: tables.map((table, point) => {
      const [row, slack] = [table.get(name), own[point]?.error_bound];
      const isCertain = row && table.size === 1 && !slack;
      return { value: row?.p ?? 0, tiny: row?.p_text, slack, isCertain };
    }),
  }));
}

function tracksOf(own: Answer[]): Track[] {
  const [first] = own;
  if (!first) return [];
  const heading = headingOf({
    ...first,
    notes: notesOf(own),
    exact: own.every((answer) => answer.exact),
    // `(@n)d10>=8` asks yes or no of one die but counts several, and all are then means.
    yes_or_no: own.every((answer) => answer.yes_or_no),
  });
  if (own.some((answer) => answer.mean === undefined && answer.rows))
    return outcomeTracks(heading, own);
  return [{ heading, figures: own.map((answer) => figureOf(answer, "mean")) }];
}

export function sweepOf(answers: Answer[], rollCount: number): Sweep {
  const perRoll = answers.length / rollCount;
  const tracks = Array.from({ length: rollCount }, (_, roll) =>
    tracksOf(answers.slice(roll * perRoll, (roll + 1) * perRoll)),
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
