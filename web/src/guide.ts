// A short reminder of each language.

import type { Language } from "./state/state";

export const GUIDE: Record<Language, [string, string][]> = {
  notation: [
    ["2d6 + 3", "add dice and numbers"],
    ["4d6kh3", "keep the highest three; kl, dh and dl too"],
    ["d6!", "a 6 adds another die; !! adds to the same die"],
    ["2d6ro<3", "reroll once; r rerolls until it stops"],
    ["5d10>=8", "count dice showing 8 or more"],
    ["d20 + 5 >= 15", "the chance of yes"],
    ["{d8!, d6!}kh1", "the better of two rolls"],
    ["4dF + d{0,0,1,2}", "Fate dice, and your own faces"],
    ["d20 + @bonus", "a parameter, to set or to sweep"],
    ["let r = d20; r * r", "roll once, use twice"],
    ["if d20 >= 11 then d8 else 0", "choose"],
    ["repeat(3, 4d6kh3)", "add independent runs"],
    ["draw(7, {1:24, 0:36})", "cards, without replacement"],
  ],
  anydice: [
    ['output 3d6 named "sum"', "show a result"],
    ["output [highest 3 of 4d6]", "keep; lowest and middle too"],
    ["output [explode d6]", "roll again on the highest face"],
    ["output [count {5, 6} in 4d6]", "count faces"],
    ["output 1@2d20", "a die by rank, highest first"],
    ["X: d6 output X + X", "a variable; each use rolls anew"],
    ["loop N over {1..3} { output Nd6 }", "repeat"],
    ["function: twice N:n { result: N + N } output [twice d6]", "a function, run for each face"],
  ],
};
