// The built-in functions of each language: how a call is written, and what it gives.

import type { Language } from "../state/state";

export const FUNCTIONS: Record<Language, [call: string, meaning: string][]> = {
  notation: [
    ["abs(x)", "x without its sign"],
    ["beats(p, q)", "the pairs, from the highest down, in which p's die is higher"],
    ["best(a, b)", "the option with the highest mean"],
    ["ceil(x)", "x rounded up"],
    ["common(p, q)", "the items of p that pair off with one of q"],
    ["count(pool >= n)", "how many items pass"],
    ["draw(n, deck)", "n cards, without replacement"],
    ["floor(x)", "x rounded down"],
    ["highest(pool, n)", "the n highest items; one if n is left out"],
    ["least(a, b)", "the option with the lowest mean"],
    ["lowest(pool, n)", "the n lowest items; one if n is left out"],
    ["max(a, b)", "the larger total"],
    ["min(a, b)", "the smaller total"],
    ["nth(pool, i)", "the i-th highest item"],
    ["pow(x, n)", "x to the power n"],
    ["repeat(n, roll)", "the sum of n separate rolls"],
    ["round(x)", "x rounded to the nearest whole number"],
    ["sets(pool)", "how often each face came up"],
    ["sign(x)", "-1, 0 or 1"],
    ["straight(pool)", "the length of the longest run"],
    ["subsets(pool)", "every part of a pool, as the options of best or least"],
    ["trunc(x)", "x rounded towards zero"],
    ["unique(pool)", "one item of each face"],
    ["without(p, q)", "p less one equal item for each of q"],
  ],
  anydice: [
    ["absolute N", "N without its sign"],
    ["count VALUES in SEQUENCE", "how many items are among the values"],
    ["explode DIE", "roll again on the highest face"],
    ["highest N of DICE", "the sum of the N highest dice"],
    ["lowest N of DICE", "the sum of the N lowest dice"],
    ["maximum of DIE", "its highest face"],
    ["middle N of DICE", "the sum of the N middle dice"],
    ["reverse SEQUENCE", "last item first"],
    ["sort SEQUENCE", "highest item first"],
  ],
};
