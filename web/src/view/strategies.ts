// The card on best play: the options that are open now, and on request the whole strategy.

import { type Calculation, STOPPED } from "../engine/calculation";
import type { Problem, Ranking, RollStrategies, Strategy } from "../engine/model";
import { byId, type Child, element, fill, folded, remark, sentence, whenChanged } from "./dom";
import { grouped } from "./format";
import { listing } from "./listing";
import { seriesStyle } from "./palette";
import { secondTries } from "./retry";

/** Further tables are built when they are opened. */
const OPEN_TABLES = 2;
/** Items with only blanks or commas between them, as a player would write down a hand. */
const BARE_POOL = /^("[^"]*"|-?\d+)([\s,]+("[^"]*"|-?\d+))+$/;

function tableOfRanking({ label, worth, options }: Ranking, index: number): HTMLElement {
  const cells = (row: number) => {
    const { name = "", mean = "", loss = "" } = options[row] ?? {};
    const figures = [mean, loss].map((figure) => element("td", {}, grouped(figure)));
    return [element("th", { scope: "row" }, name), ...figures];
  };
  const head = [["Option"], [worth], ["Loss"]];
  const caption = `Options of ${label}`;
  return folded("ranking", [element("bdi", {}, label)], index < OPEN_TABLES, () =>
    listing({ caption, head, count: options.length, centre: 0, cells }),
  );
}

function tableOfStrategy(label: string, strategy: Strategy, index: number): HTMLElement {
  const { choice, shape, caption, head, keys, rows, tints, notes } = strategy;
  const cells = (row: number) =>
    (rows[row] ?? []).map((text, column) => {
      if (column < keys) return element("th", { scope: "row" }, text);
      const tint = tints[row]?.[column - keys] ?? undefined;
      return element(
        "td",
        tint === undefined ? {} : { class: "tint", style: seriesStyle(tint) },
        text,
      );
    });
  const title = [element("bdi", {}, label), ": ", element("code", {}, choice)];
  const hint = (text: string) => element("p", { class: "hint" }, text);
  return folded(`strategy as-${shape}`, title, index < OPEN_TABLES, () => [
    caption && hint(caption),
    ...listing({
      caption: choice,
      head: head.map((name) => [name]),
      count: rows.length,
      centre: 0,
      cells,
    }),
    ...notes.map(hint),
  ]);
}

function failure(lead: string, problem: Problem | undefined, calculation: Calculation): Child {
  if (!problem) return undefined;
  const { help } = problem;
  return element(
    "div",
    { class: "failure" },
    remark(problem === STOPPED ? problem.message : `${lead}: ${problem.message}.`),
    help && element("p", { class: "hint" }, ...sentence(help)),
    ...secondTries(problem, calculation),
  );
}

function condition({ name, value }: HTMLInputElement): string[] {
  const typed = value.trim();
  const items = typed.match(/"[^"]*"|-?\d+/g)?.join(", ");
  return typed ? [`${name}=${BARE_POOL.test(typed) ? `{${items}}` : typed}`] : [];
}

export function strategiesView(calculation: Calculation): () => void {
  const form = byId<HTMLFormElement>("situation");
  const boxes = byId("situation-boxes");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    calculation.askStrategies([...boxes.querySelectorAll("input")].flatMap(condition));
  });

  const showBoxes = (names: string[]) => {
    const box = (name: string) => {
      const attributes = {
        name,
        type: "text",
        size: "10",
        autocomplete: "off",
        spellcheck: "false",
      };
      return element("label", {}, element("code", {}, name), element("input", attributes));
    };
    fill(boxes, names.map(box));
    byId("situation-help").hidden = !names.length;
    byId("ask-strategy").textContent = names.length ? "Show" : "Show the whole strategy";
  };
  const showRankings = whenChanged((rankings: Ranking[] | undefined, problem?: Problem) =>
    fill(byId("rankings"), [
      failure("The options could not be weighed", problem, calculation),
      ...(rankings ?? []).map(tableOfRanking),
    ]),
  );
  const showStrategies = whenChanged((rolls: RollStrategies[] | undefined, problem?: Problem) => {
    const all = rolls?.flatMap(({ label, strategies }) =>
      strategies.map((one) => ({ label, one })),
    );
    if (all && !calculation.situation?.length) {
      showBoxes([...new Set(all.flatMap(({ one }) => one.names))]);
    }
    fill(byId("strategies"), [
      failure("The strategy could not be listed", problem, calculation),
      ...(all ?? []).map(({ label, one }, index) => tableOfStrategy(label, one, index)),
    ]);
  });
  return () => {
    const { rankings, strategies, overview, situation } = calculation;
    // While an old answer is on show, so is this part of it.
    if (!overview.result) return;
    byId("strategy").hidden = !calculation.hasChoices;
    if (!situation && boxes.firstChild) showBoxes([]);
    showRankings(rankings.result, rankings.problem);
    showStrategies(strategies.result, strategies.problem);
  };
}
