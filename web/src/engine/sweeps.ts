// Puts the heading of its roll over each of the engine's tracks of a sweep.

import { describeParameters, headingOf, leftOut, MOST_REMARKS, MOST_SERIES } from "./answers";
import type { Answer, Answers } from "./json";
import type { Sweep } from "./model";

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

export function sweepOf(
  { outputs, sweep, settings }: Answers,
  threshold?: string,
): Sweep | undefined {
  if (!sweep) return undefined;
  const all = sweep.tracks.toSorted((a, b) => a.source - b.source);
  const points = all[0]?.figures.length ?? 1;
  const tracks = all.slice(0, MOST_SERIES).map((track) => {
    const own = outputs.slice(track.source * points, (track.source + 1) * points);
    const first = own[0] as Answer;
    const whole = { ...first, label: first.roll ?? first.label, notes: notesOf(own) };
    return { ...headingOf(whole, track.source), ...track, isNamed: track.outcome !== null };
  });
  const counts = { mean: 0, chance: sweep.left_out, value: 0 };
  for (const { kind } of all) counts[kind]++;
  return {
    kind: "sweep",
    names: Object.keys(outputs[0]?.parameters ?? {}),
    values: outputs.slice(0, points).map((answer) => Object.values(answer.parameters ?? {})),
    tracks,
    counts,
    threshold,
    accuracy: sweep.accuracy,
    settings,
    remarks: leftOut(outputs.length / points),
  };
}
