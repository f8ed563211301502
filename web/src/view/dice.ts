// The Roll button of each roll, and the dice that it shows.

import type { Calculation } from "../engine/calculation";
import type { Heading, Move, Throw } from "../engine/model";
import { button, type Child, element, folded, remark } from "./dom";
import { grouped } from "./format";
import { listing } from "./listing";

/** What stands beside the figures of a roll. */
export type Dice = (roll: Heading) => Child[];

function line({ values, outcome, dice }: Throw): HTMLElement {
  const lead = values && `With ${values}: `;
  const total = element("strong", {}, grouped(outcome));
  return element(
    "p",
    { class: "throw" },
    lead,
    total,
    dice && " ",
    dice && element("code", {}, dice),
  );
}

const COLUMNS = { call: "Situation", dice: "Dice", choice: "Choice" };

function listOfMoves(moves: Move[], isOpen: boolean): Child {
  if (!moves.length) return undefined;
  const fields = (["call", "dice", "choice"] as const).filter((field) =>
    moves.some((move) => move[field]),
  );
  const cells = (row: number) => [
    element("th", { scope: "row" }, String(row + 1)),
    ...fields.map((field) => element("td", {}, moves[row]?.[field])),
  ];
  const head = [["Move"], ...fields.map((field) => [COLUMNS[field]])];
  const title = `${grouped(String(moves.length))} ${moves.length === 1 ? "move" : "moves"}`;
  const rows = () => listing({ caption: "Moves", head, count: moves.length, centre: 0, cells });
  return folded("moves", [title], isOpen, rows);
}

export function diceOf(calculation: Calculation): Dice {
  const { result = [], problem } = calculation.throws;
  return ({ source, label, isFigure }) => {
    if (isFigure) return [];
    const roll = button("Roll", () => calculation.roll(source));
    roll.id = `roll-${source}`;
    roll.setAttribute("aria-label", `Roll ${label}`);
    if (source !== calculation.thrown) return [roll];
    const plays = result.flatMap((one) => [line(one), listOfMoves(one.moves, result.length === 1)]);
    return [roll, ...plays, problem && remark(`Not rolled: ${problem.message}.`)];
  };
}
