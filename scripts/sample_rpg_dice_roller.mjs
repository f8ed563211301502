// Rolls formulas with rpg-dice-roller, for check_dialects.py.
// Argument: the folder that the library is installed in. Input: {formulas, rolls, seed}.
// Output: for each formula, a list of [total, how often it came up].

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const bundle = join(process.argv[2], "node_modules/@dice-roller/rpg-dice-roller/lib/esm/bundle.js");
const { DiceRoll, NumberGenerator } = await import(pathToFileURL(bundle));
const { formulas, rolls, seed } = JSON.parse(readFileSync(0, "utf8"));

NumberGenerator.generator.engine = NumberGenerator.engines.MersenneTwister19937.seed(seed);

function sample(formula) {
  const dice = new DiceRoll(formula);
  const counts = new Map();
  for (let done = 0; done < rolls; done += 1) {
    dice.roll();
    counts.set(dice.total, (counts.get(dice.total) ?? 0) + 1);
  }
  return [...counts];
}

console.log(JSON.stringify(formulas.map(sample)));
