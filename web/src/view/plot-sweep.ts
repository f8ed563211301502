// What to draw for a sweep.

import { isLabelled } from "../engine/chances";
import type { Kind, Sweep, Track } from "../engine/model";
import { grouped, shortened } from "./format";
import type { Named } from "./names";
import { type Curve, MOST_CURVES, notDrawn, type Plot, placesOf } from "./plots";

const MOST_POINTS = 1000;
const LONGEST_OUTCOME = 60;

/** What the tracks of one kind show. */
export function subjectOf({ tracks, threshold }: Sweep, kind: Kind): string {
  if (kind !== "chance") return kind === "mean" ? "Mean" : "Value";
  if (!threshold) return "Chance";
  return `Chance of at least ${threshold}${tracks.some(isLabelled) ? ", or of an outcome" : ""}`;
}

/** Each kind of track that a sweep has, in the order of its rolls. */
export const kindsIn = ({ tracks }: Sweep) => [...new Set(tracks.map(({ kind }) => kind))];

/** An outcome needs no more of a name, unless other rolls stand beside its own. */
export function nameOf({ outcome, label, line }: Track, { tracks }: Sweep): Named {
  if (outcome === null) return { label, line };
  const isAlone = tracks[0]?.source === tracks.at(-1)?.source;
  return { lead: shortened(outcome, LONGEST_OUTCOME), label: isAlone ? "" : label, line };
}

/** The values of a combination, but for that of the parameter at `skip`. */
export function describeValues(sweep: Sweep, combination: number, skip = -1): string {
  const pairs = sweep.names.map((name, index) => `${name} = ${sweep.values[combination]?.[index]}`);
  return pairs.filter((_, index) => index !== skip).join(", ");
}

/**
 * The tracks of one kind. The swept parameter at `axis` runs along the axis, and each value of the
 * others is a curve.
 */
export function plotOfSweep(sweep: Sweep, kind: Kind, axis: number): Plot {
  const { values, tracks, counts } = sweep;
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
  const pairs = tracks
    .flatMap((track, place) =>
      shown.map(([others, members], group) => {
        const series = place * shown.length + group;
        return { track, others, members, series };
      }),
    )
    .filter(({ track }) => track.kind === kind);

  const curves = pairs.slice(0, MOST_CURVES).map(({ track, others, members, series }): Curve => {
    const all = members.map((combination) => {
      const figure = track.figures[combination];
      const value = values[combination]?.[axis];
      const [x, y] = [places.get(value) ?? 0, figure?.value ?? 0];
      const text = grouped(figure?.text ?? "");
      return { x, y, isDrawn: true, place: `${name} = ${value}`, text, interval: figure?.interval };
    });
    const stride = Math.ceil(all.length / MOST_POINTS);
    const marks = all.sort((a, b) => a.x - b.x).filter((_, index) => index % stride === 0);
    const { lead, label, line } = nameOf(track, sweep);
    return {
      lead: [others, lead].filter(Boolean).join(": "),
      label: others && tracks.length === 1 ? "" : label,
      line,
      series,
      marks,
      corners: marks.map(({ x, y }) => [x, y]),
    };
  });
  return {
    title: `${subjectOf(sweep, kind)}, by ${name}`,
    xTitle: name,
    isChance: kind === "chance",
    hasBars: false,
    curves,
    places: placesOf(curves),
    labels: hasWords ? along.map(String) : undefined,
    remarks: notDrawn(counts[kind] * groups.size - curves.length),
  };
}
