// Short names that still tell the series of a chart apart.

import { shortened } from "./format";

/** What a phone's legend has room for. */
const LONGEST = 28;
/** The characters that are kept to either side of the place where two names part. */
const AROUND = 9;

function sharedStart(one: string[], other: string[]): number {
  const at = one.findIndex((character, place) => character !== other[place]);
  return at < 0 ? one.length : at;
}

/** A long label is cut around the place where it parts from the one that is most like it. */
export function shortNames(labels: string[], longest = LONGEST): string[] {
  const sorted = [...new Set(labels)].sort();
  return labels.map((label) => {
    const [own, place] = [[...label], sorted.indexOf(label)];
    const neighbours = [sorted[place - 1], sorted[place + 1]].map((other = "") => [...other]);
    const parting = Math.max(...neighbours.map((other) => sharedStart(own, other)));
    if (own.length <= longest || parting + AROUND <= longest) return shortened(label, longest);
    const earliest = Math.min(parting - AROUND, own.length - longest + 1);
    const blank = own.indexOf(" ", earliest - 1);
    const start = blank >= 0 && blank < parting ? blank + 1 : earliest;
    return shortened(`…${own.slice(start).join("")}`, longest);
  });
}

/** What stands for a series in a legend. `lead` is never cut. */
export interface Named {
  label: string;
  lead?: string;
  /** Of its roll, in the editor. */
  line?: number;
}

/** Those that still agree are told apart by their lines, or else by their order. */
export function legendOf(all: Named[], longest?: number): string[] {
  const labels = shortNames(
    all.map(({ label }) => label),
    longest,
  );
  const names = all.map(({ lead }, index) => [lead, labels[index]].filter(Boolean).join(": "));
  return names.map((name, index) => {
    if (names.indexOf(name) === names.lastIndexOf(name)) return name;
    const line = all[index]?.line;
    return `${line ? `line ${line}` : index + 1}: ${name}`;
  });
}
