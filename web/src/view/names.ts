// Short, distinct names for the series of a chart.

import { shortened } from "./format";

const LONGEST = 28;

/** Words, numbers and signs, each with the spaces after it. */
const wordsOf = (label: string) => label.match(/(?:[\p{L}\d@]+|\S)\s*/gu) ?? [];

/** How many words all the lists start with. Each keeps at least one. */
function sharedStart(lists: string[][]): number {
  const [first = []] = lists;
  const differs = (word: string, at: number) =>
    lists.some((list) => list[at]?.trim() !== word.trim() || at === list.length - 1);
  return Math.max(first.findIndex(differs), 0);
}

/** A long label loses what it shares with the other long ones, apart from a word to either side. */
export function shortNames(labels: string[]): string[] {
  const isLong = (label: string) => [...label].length > LONGEST;
  const long = [...new Set(labels.filter(isLong))].map(wordsOf);
  const [start = 0, end = 0] = [long, long.map((words) => words.toReversed())].map((lists) =>
    long.length > 1 ? Math.max(sharedStart(lists) - 2, 0) : 0,
  );
  const names = labels.map((label) => {
    if (!isLong(label)) return label;
    const words = wordsOf(label);
    const own = words.slice(start, Math.max(words.length - end, start + 1)).join("");
    return shortened(`${start ? "…" : ""}${own.trim()}${end ? "…" : ""}`, LONGEST);
  });
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return names.map((name, index) => (isShared(name) ? `${index + 1}: ${name}` : name));
}
