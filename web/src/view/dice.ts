// The Roll button of each roll, and the dice that it shows.

import type { Calculation } from "../engine/calculation";
import type { Heading, Throw } from "../engine/model";
import { button, type Child, element, remark } from "./dom";
import { grouped } from "./format";

/** What stands beside the figures of a roll. */
export type Dice = (roll: Heading) => Child[];

function line({ values, outcome, dice }: Throw): HTMLElement {
  const lead = values && `With ${values}: `;
  const total = element("strong", {}, grouped(outcome));
  return element("p", { class: "throw" }, lead, total, " ", element("code", {}, dice));
}

export function diceOf(calculation: Calculation): Dice {
  const { result = [], problem } = calculation.throws;
  return ({ source, label }) => {
    const roll = button("Roll", () => calculation.roll(source));
    roll.id = `roll-${source}`;
    roll.setAttribute("aria-label", `Roll ${label}`);
    if (source !== calculation.thrown) return [roll];
    return [roll, ...result.map(line), problem && remark(`Not rolled: ${problem.message}.`)];
  };
}
