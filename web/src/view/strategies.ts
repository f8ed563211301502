// What each `best` and `least` takes in each situation.

import type { Problem, RollStrategies, Strategy } from "../engine/model";
import { byId, element, fill, remark } from "./dom";
import { listing } from "./listing";

/** Further tables are built when they are opened. */
const OPEN_TABLES = 2;

function tableOf(label: string, { choice, names, rows }: Strategy, index: number): HTMLElement {
  const title = element(
    "summary",
    {},
    element("bdi", {}, label),
    ": ",
    element("code", {}, choice),
  );
  const details = element("details", { class: "strategy" }, title);
  const cells = (row: number) => (rows[row] ?? []).map((cell) => element("td", {}, cell));
  const head = [...names, "choose"].map((name) => [name]);
  const build = () =>
    details.append(
      element(
        "div",
        {},
        ...listing({ caption: choice, head, count: rows.length, centre: 0, cells }),
      ),
    );
  details.open = index < OPEN_TABLES;
  if (details.open) build();
  else details.addEventListener("toggle", build, { once: true });
  return details;
}

export function showStrategies(rolls: RollStrategies[] = [], problem?: Problem): void {
  const all = rolls.flatMap(({ label, strategies }) => strategies.map((one) => ({ label, one })));
  byId("strategy").hidden = !all.length && !problem;
  fill(byId("strategies"), [
    problem && remark(`The strategy could not be listed: ${problem.message}.`),
    ...all.map(({ label, one }, index) => tableOf(label, one, index)),
  ]);
}
