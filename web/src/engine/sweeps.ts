// The answers of a sweep, as one figure for each track at each value.

import { ways } from "../view/format";
import {
  describeParameters,
  figureOf,
  headingOf,
  leftOut,
  MOST_REMARKS,
  MOST_SERIES,
  meanOf,
  namesOf,
} from "./answers";
import type { Answer, Answers } from "./json";
import { type Figure, type Heading, KINDS, type Sweep, type Track } from "./model";

/** What a chart and a table have room for. */
const MOST_TRACKS = 24;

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
  const tables = own.map((answer) => new Map(namesOf(answer).map((name, row) => [name, row])));
  const names = new Set(tables.flatMap((table) => [...table.keys()]));
  return [...names].map((name) => ({
    ...heading,
    outcome: name,
    isNamed: true,
    kind: "chance",
    figures: tables.map((table, point) => {
      const row = table.get(name) ?? -1;
      const { shown, rows = [], denominator } = own[point] ?? {};
      const { digits = [], texts = [], slack, intervals } = shown?.views?.exactly ?? {};
      const count = rows[row]?.count;
      return {
        value: Number(digits[row] ?? 0),
        text: texts[row] ?? shown?.absent ?? "0%",
        fraction: count && denominator ? ways(BigInt(count), BigInt(denominator)) : undefined,
        slack,
        interval: intervals?.[row] ?? shown?.intervals?.p ?? undefined,
      };
    }),
  }));
}

function tracksOf(own: Answer[], source: number): Track[] {
  const [first] = own;
  if (!first) return [];
  const exact = own.every((answer) => answer.exact);
  const heading = headingOf(
    { ...first, label: first.roll ?? first.label, notes: notesOf(own), exact },
    source,
  );
  if (own.some((answer) => answer.rows)) return outcomeTracks(heading, own);
  if (heading.isFigure) {
    return [{ ...heading, kind: "value", figures: own.map((answer) => figureOf(answer, "value")) }];
  }
  const hasMeans = first.mean !== undefined;
  const figures = own.map((answer) => (hasMeans ? meanOf(answer) : figureOf(answer, "p")));
  return [{ ...heading, kind: heading.isYesOrNo || !hasMeans ? "chance" : "mean", figures }];
}

/** Marks the highest of these tracks at each point, unless no figure there is surely lower. */
function markHighest(tracks: Track[], points: number): void {
  const doubt = ({ value, slack = 0, interval: [low, high] = [0, 0, ""] }: Figure) =>
    1e-12 * Math.abs(value) + slack + (high - low) / 2;
  for (let point = 0; point < points; point++) {
    const figures = tracks.flatMap((track) => track.figures[point] ?? []);
    const bar = figures.reduce((most, it) => Math.max(most, it.value - doubt(it)), -Infinity);
    const highest = figures.filter((figure) => figure.value + doubt(figure) >= bar);
    if (highest.length < figures.length) for (const figure of highest) figure.isHighest = true;
  }
}

/** Outcomes share the room that the other rolls leave. Each roll keeps at least its likeliest. */
function withLikeliestOutcomes(tracks: Track[]): Track[] {
  const peakOf = ({ figures }: Track) => figures.reduce((most, it) => Math.max(most, it.value), 0);
  const peaks = new Map(tracks.map((track) => [track, peakOf(track)]));
  const ranked = tracks.toSorted((a, b) => (peaks.get(b) ?? 0) - (peaks.get(a) ?? 0));
  const kept = new Set(new Map(ranked.toReversed().map((track) => [track.source, track])).values());
  for (const track of ranked) if (kept.size < MOST_TRACKS) kept.add(track);
  return tracks.filter((track) => kept.has(track));
}

export function sweepOf(
  { outputs: answers, settings }: Answers,
  rollCount: number,
  threshold?: string,
): Sweep {
  const perRoll = answers.length / rollCount;
  const tracks = Array.from({ length: rollCount }, (_, roll) =>
    tracksOf(answers.slice(roll * perRoll, (roll + 1) * perRoll), roll),
  ).flat();
  const counts = { mean: 0, chance: 0, value: 0 };
  for (const kind of KINDS) {
    const own = tracks.filter((track) => track.kind === kind);
    counts[kind] = own.length;
    // The values of two lines need have nothing in common.
    if (kind !== "value") markHighest(own, perRoll);
  }
  return {
    kind: "sweep",
    names: Object.keys(answers[0]?.parameters ?? {}),
    values: answers.slice(0, perRoll).map((answer) => Object.values(answer.parameters ?? {})),
    tracks: withLikeliestOutcomes(tracks).slice(0, MOST_SERIES),
    counts,
    threshold,
    settings,
    remarks: leftOut(rollCount),
  };
}
