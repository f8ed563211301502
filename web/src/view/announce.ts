// Repeats the outcome for those who cannot see it: to a screen reader once typing pauses, and above
// a phone's keyboard. It is read off the page, so it says what the page says.

import { byId } from "./dom";

const PAUSE_MS = 700;
/** Of rolls whose figures were not asked for, and of a table's rows. */
const MOST_SPOKEN = 3;

let timer: ReturnType<typeof setTimeout> | undefined;

const textOf = (node?: Element | null) => node?.textContent?.trim() ?? "";
const all = (parent: Element, selector: string) => [...parent.querySelectorAll(selector)];

function figureOf(term: Element): string {
  return `${textOf(term).toLowerCase()} ${textOf(term.nextElementSibling)}`;
}

function firstRows(table: Element | undefined, spell: (row: Element) => string): string[] {
  const rows = table ? all(table, "tbody tr") : [];
  const spoken = rows.slice(0, MOST_SPOKEN).map(spell);
  return rows.length > MOST_SPOKEN ? [...spoken, "more in the table"] : spoken;
}

/** The rolls of a sweep share a table, in which each has a column. */
function sweptFigures(table: Element, column: number): string[] {
  if (!table.querySelector("tbody tr")?.querySelectorAll("td")[column]) return [];
  const names = all(table, "thead th").map(textOf);
  return firstRows(table, (row) => {
    const values = all(row, "th").map((value, place) => `${names[place]} = ${textOf(value)}`);
    return `${textOf(all(row, "td")[column])} at ${values.join(" and ")}`;
  });
}

/** A roll's first figure and the chance asked for. Named outcomes and sweeps have only rows. */
function figuresOf(roll: Element): string[] {
  const terms = all(roll, "dt").filter((term, index) => !index || term.closest(".asked, .duel"));
  if (terms.length) return terms.map(figureOf);
  const place = all(byId("summary"), ".roll:not(.figure)").indexOf(roll);
  const sweep = byId("tables").querySelector(".sweep");
  if (sweep) {
    const figures = sweptFigures(sweep, Number(roll.getAttribute("data-column")));
    return figures.map((figure) =>
      `${textOf(roll.querySelector(".outcomes li"))} ${figure}`.trim(),
    );
  }
  const own = all(byId("tables"), ".totals")[place];
  const [view = ""] = /^At \w+$/.exec(textOf(own?.querySelector("th"))) ?? [];
  return firstRows(own, (row) => [view, ...[...row.children].map(textOf)].join(" ").trim());
}

function spokenAnswer(): string[] {
  const throws = all(byId("summary"), ".throw");
  if (throws.length) return throws.map((thrown) => `Rolled ${textOf(thrown)}`);
  const rolls = all(byId("summary"), ".roll");
  const spoken = rolls.filter(
    (roll, index) => index < MOST_SPOKEN || roll.querySelector(".asked, .remark"),
  );
  const drawn = byId("search").hidden ? [] : [textOf(byId("drawn"))];
  const more = rolls.length - spoken.length;
  const remarks = all(byId("answer"), ".remark").filter((remark) => !remark.closest(".roll"));
  return [
    ...drawn,
    ...spoken.flatMap((roll) => [
      [...all(roll, "h3, .reading").map(textOf), ...figuresOf(roll)].join(", "),
      ...all(roll, ".remark").map(textOf),
    ]),
    ...(more ? [`${more} more`] : []),
    ...remarks.map(textOf),
  ];
}

function briefAnswer(): string {
  const rolls = all(byId("summary"), ".roll:not(.duel)").slice(0, MOST_SPOKEN);
  // Each figure of a sweep comes with its values, and all the rolls must fit.
  const most = byId("tables").querySelector(".sweep") ? 1 : undefined;
  const briefs = rolls.flatMap((roll) => {
    const name = textOf(roll.querySelector("h3")).replace(/^(.{16}).{2,}/su, "$1…");
    const figures = figuresOf(roll).slice(0, most).join(", ");
    return figures ? `${name}: ${figures}` : [];
  });
  return briefs.join(" · ");
}

/** What to say, and the same in short. */
function outcome(isWorking: boolean): [spoken: string[], brief: string] {
  const problem = byId("problem");
  if (!problem.hidden) {
    return [["No result", ...[...problem.children].map(textOf)], textOf(problem.firstElementChild)];
  }
  if (isWorking) return [["Working"], "Working…"];
  return byId("answer").hidden ? [[], ""] : [spokenAnswer(), briefAnswer()];
}

/** Call it after the problem and the results are drawn. */
export function announce({ isWorking }: { isWorking: boolean }): void {
  const [sentences, brief] = outcome(isWorking);
  const peek = byId("peek");
  // Most answers come at once, so the last one stays, greyed, instead of blinking.
  if (!isWorking || !peek.textContent) peek.textContent = brief;
  peek.classList.toggle("waiting", isWorking);
  peek.classList.toggle("bad", !byId("problem").hidden);

  const announcer = byId("announcer");
  const text = sentences.map((sentence) => sentence.replace(/(?<![.?])$/, ".")).join(" ");
  clearTimeout(timer);
  if (announcer.textContent === text) return;
  announcer.textContent = "";
  timer = setTimeout(() => {
    announcer.textContent = text;
  }, PAUSE_MS);
}

/** A keyboard covers the page without resizing it, so the style sheet is told what is left. */
export function followKeyboard(): void {
  const viewport = visualViewport;
  if (!viewport) return;
  const measure = () => {
    const { style } = byId("question");
    style.setProperty("--visible-height", `${viewport.height * viewport.scale}px`);
    style.setProperty("--visible-bottom", `${viewport.offsetTop + viewport.height}px`);
  };
  viewport.addEventListener("resize", measure);
  viewport.addEventListener("scroll", measure);
  measure();
}
