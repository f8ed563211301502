// Every total that ties for the highest chance.

import type { Series } from "./model";

/** Floats closer than this share of themselves are a tie: each may be off by 1e-12. */
const TIE = 2e-12;

/** The first and last row of each run of neighbouring whole totals that share the highest chance. */
export function tiedRows({ from, chances, isExact }: Series): [number, number][] {
  const peak = chances.exactly.reduce((most, chance) => Math.max(most, chance), 0);
  const least = isExact ? peak : peak * (1 - TIE);
  const runs: [number, number][] = [];
  chances.exactly.forEach((chance, row) => {
    if (chance < least) return;
    const [run, total] = [runs.at(-1), from[row] ?? 0];
    if (run && Number.isSafeInteger(total) && from[run[1]] === total - 1) run[1] = row;
    else runs.push([row, row]);
  });
  return runs;
}
