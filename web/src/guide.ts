// A short course in each language, by topic.

import type { Language, State } from "./state/state";

export type GuideEntry = [code: string, meaning: string, settings?: Partial<State>];

export const ROLL_MARKS: GuideEntry[] = [
  ["[5, 4, (1)]", "the dice, of which the 1 was dropped"],
  ["1→4", "a 1 that was rerolled to a 4"],
  ["6!", "a 6 that exploded; 6!+3=9 added to the same die"],
  ["1↑2  6↓5", "raised to a minimum; lowered to a maximum"],
  ["9*  1✗", "counted as a success; as a failure"],
];

export const GUIDE: Record<Language, Record<string, GuideEntry[]>> = {
  notation: {
    "An attack, step by step": [
      ["2d6 + 3", "two six-sided dice, plus 3"],
      ["2d20kh1", "advantage: roll two d20 and keep the highest one"],
      ["2d20kl1", "disadvantage: keep the lowest one"],
      ["d20 + 5 >= 15", "the chance to hit armour class 15 with +5"],
      ["if d20 + 5 >= 15 then d8 + 3 else 0", "the damage, which is 0 on a miss"],
      [
        "let r = d20; if r == 20 then 2d8 + 3 else if r + 5 >= 15 then d8 + 3 else 0",
        "a critical hit: let names one roll, so that it can be tested twice",
      ],
      [
        "d20 + 5 >= @AC",
        "a parameter gets a box; 12..22 there compares them all",
        { parameters: [["AC", "12..22"]] },
      ],
    ],
    "More dice": [
      ["4d6kh3", "keep the highest three; kl, dh and dl too"],
      ["d6!", "a 6 adds another die; !! adds to the same die"],
      ["2d6ro<3", "reroll once; r rerolls until it stops"],
      ["5d10>=8", "count dice showing 8 or more"],
      ["{d8!, d6!}kh1", "the better of two rolls"],
      ["4dF + d{0,0,1,2}", "Fate dice, and your own faces"],
      ["repeat(3, 4d6kh3)", "add independent runs"],
      ["draw(7, {1:24, 0:36})", "cards, without replacement"],
    ],
    "Whole games": [
      ['"Axe": d12 + 3', "a label for a roll"],
      ["set AC = 15\nd20 + 5 >= @AC", "a parameter's value, unless its box has another"],
      ["def hit(bonus) = d20 + bonus >= 15\nhit(5)", "a rule with a name"],
      ["let p = 5d6; highest(p) + count(p == 6)", "read one pool in several ways"],
      ['let r = d6; best("keep": r, "reroll": d6)', "a choice; Best play says what to take"],
      ["[d6, d6, d6][2]", "a list keeps its order"],
      ["prob(d20 >= 15) - prob(3d6 >= 15)", "figures: prob, mean, variance and distance"],
      ["set n = 1..20\nfind least abs(mean((@n)d6) - 30)", "search for the values that fit best"],
    ],
  },
  anydice: {
    Programs: [
      ['output 3d6 named "sum"', "show a result"],
      ["output [highest 3 of 4d6]", "keep; lowest and middle too"],
      ["output [explode d6]", "roll again on the highest face"],
      ["output [count {5, 6} in 4d6]", "count faces"],
      ["output 1@2d20", "a die by rank, highest first: this is advantage"],
      ["output d20 + 5 >= 15", "1 on a hit against armour class 15, else 0"],
      ["X: d6 output X + X", "a variable; each use rolls anew"],
      ["loop N over {1..3} { output Nd6 }", "repeat"],
      ["function: twice N:n { result: N + N } output [twice d6]", "a function, run for each face"],
    ],
  },
};
