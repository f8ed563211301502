// The Examples menu: first steps, the recipes of docs/cookbook.md, and the files of examples/.

import blades from "../../examples/blades.txt?raw";
import resultTiers from "../../examples/result-tiers.dice?raw";
import risk from "../../examples/risk.txt?raw";
import yahtzee from "../../examples/yahtzee.txt?raw";
import { BLANK, type State } from "./state/state";

function rolls(lines: string[], settings: Partial<State> = {}): State {
  return { ...BLANK, text: lines.join("\n"), ...settings };
}

function program(text: string): State {
  return { ...BLANK, language: "anydice", text: text.trimEnd() };
}

/** Each is named after its file. */
function games(): Record<string, State> {
  // The largest have a mean within reach, but not the table that the page starts with.
  const files = import.meta.glob<string>(
    [
      "../../examples/*.dice",
      "!**/yahtzee-game.dice",
      "!**/blackjack-shoe.dice",
      "!**/result-tiers.dice",
    ],
    { query: "?raw", import: "default", eager: true },
  );
  const named = Object.entries(files).map(([path, text]) => {
    const words = path.replace(/^.*\/|\.dice$/g, "").replace(/(?<=..)-/g, " ");
    return [words.replace(/^./, (first) => first.toUpperCase()), rolls([text.trimEnd()])];
  });
  return Object.fromEntries(named);
}

export const OPENING = rolls(["# Ability scores, one roll a line", "4d6kh3", "3d6", "2d6 + 6"]);

export const EXAMPLES: Record<string, Record<string, State>> = {
  "First steps": {
    "Ability scores": OPENING,
    "Advantage and disadvantage": rolls(["2d20kh1", "d20", "2d20kl1"], {
      view: "at-least",
      atLeast: "15",
    }),
    "Counting successes": rolls(["# Eights and up succeed, and tens roll again.", "7d10!10>=8"], {
      atLeast: "3",
    }),
  },
  Cookbook: {
    "Damage per round": rolls(
      [
        "# Two attacks at +7. A 20 doubles the dice, and a 1 misses.",
        "repeat(2, let r = d20; if r == 20 then 4d6+4 else if r > 1 and r+7 >= @AC then 2d6+4 else 0)",
      ],
      { parameters: [["AC", "12..22"]] },
    ),
    "Two weapons compared": rolls(
      [
        "# A greatsword, and a heavy swing at -5 to hit and +10 damage.",
        "if d20+7 >= @AC then 2d6+4 else 0",
        "if d20+2 >= @AC then 2d6+14 else 0",
      ],
      { parameters: [["AC", "14..20"]] },
    ),
    "One roll against another": rolls(["2d6", "d12"]),
    "The DC for a 65% chance": rolls(
      ["# The DC is the last total in the table with 65% or more.", "2d20kh1 + 5 + d4"],
      { view: "at-least" },
    ),
    "The Savage Worlds wild die": rolls(
      ["# The chance of a raise, for each trait die.", "{d(@trait)!, d6!}kh1"],
      {
        parameters: [["trait", "4,6,8,10,12"]],
        atLeast: "8",
      },
    ),
    "Roll and keep": rolls(["# Tens explode into the same die. Keep three.", "6d10!!kh3"], {
      atLeast: "25",
    }),
    "Lands in an opening hand": rolls(
      ["# Seven cards from a deck with 24 lands.", "draw(7, {1:24, 0:36})"],
      {
        atLeast: "2",
      },
    ),
    "Two to four lands, by deck": rolls(
      ["let hand = draw(7, {1:@lands, 0:(60-@lands)}); hand >= 2 and hand <= 4"],
      { parameters: [["lands", "22..27"]] },
    ),
    "Contest: the mode of three dice": rolls(["# Bovine Bones (USACO)", "d3 + d2 + d3"]),
    "Contest: fifty billion-sided dice": rolls([
      "# RollingDiceDivOne (TopCoder SRM 536)",
      "50d1000000000",
    ]),
    "Contest: every total, exactly": rolls(["# Dices Sum (LintCode)", "2d6"], { fractions: true }),
  },
  "For designers and players": {
    "Find the dice that fit": rolls([resultTiers.trimEnd()]),
    "Chances as numbers": rolls([
      "# A figure is one number, and takes arithmetic.",
      '"Gain from advantage": prob(2d20kh1 >= 15) - prob(d20 >= 15)',
      '"Spread of 3d6 against d20": variance(3d6) / variance(d20)',
    ]),
    "What to keep now": rolls([
      "# Going for a straight with one throw left. Best play ranks the holds.",
      "def throw(held) = straight(held + (5 - count(held))d6) >= 4",
      '"Small straight": best(throw(keep) for keep in subsets({2, 2, 3, 5, 5}))',
    ]),
    "When to bank": rolls([
      "# A turn of Pig: a 1 loses the pot. Press Roll to follow a turn,",
      "# and under Best play, show the whole strategy.",
      "def throw(pot) = let face = d6; if face == 1 then 0 else turn(pot + face)",
      'def turn(pot) = if pot >= 40 then pot else best("bank": pot, "roll": throw(pot))',
      '"Banked": throw(0)',
    ]),
    "Turn order, as a list": rolls([
      "# Three fighters' initiative dice, highest first.",
      "sorted(3d4)",
    ]),
    "The long run": rolls([
      "# The share of days with each weather, in the long run.",
      "def next(today) =",
      '  if today == "sun" then d{"sun":4, "rain":1, "storm":1} else d{"sun":1, "rain":2}',
      'steady(next, "sun")',
    ]),
    "An estimate by sampling": rolls(
      [
        "# Too large to solve, so it is played at random. The chart shows the intervals.",
        "floor(d1000000 * d1000000 / 50000000000)",
      ],
      { samples: 10_000 },
    ),
  },
  "Whole games": games(),
  "AnyDice programs": {
    "A round of Risk": program(risk),
    "Blades in the Dark": program(blades),
    "Yahtzee hands": program(yahtzee),
  },
};
