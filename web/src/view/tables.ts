// The tables of totals and of sweeps, a page of rows at a time.

import { chanceAt, isLabelled, viewFor } from "../engine/chances";
import type { Figure, Series, Sweep } from "../engine/model";
import type { View } from "../state/state";
import { button, type Child, element, fill, scroller } from "./dom";
import * as format from "./format";
import { seriesStyle, swatch } from "./palette";
import type { Scores } from "./plot-sweep";
import { MOST_CURVES } from "./plots";
import { fractionAt, rowName, VIEW_NAMES } from "./rows";

/** Up to `WHOLE` rows are listed at once, and more are listed `PAGE` at a time. */
const WHOLE = 60;
const PAGE = 25;
/** Further tables are built when they are opened. */
const OPEN_TABLES = 8;

interface Listing {
  caption: string;
  head: Child[][];
  count: number;
  /** A row that the first page shows. */
  centre: number;
  cells(row: number): HTMLElement[];
}

function listing({ caption, head, count, centre, cells }: Listing): Child[] {
  const size = count <= WHOLE ? count : PAGE;
  const body = element("tbody");
  const status = element("span", { "aria-live": "polite" });
  let start = 0;
  const turnTo = (wanted: number) => {
    start = Math.max(0, Math.min(wanted, count - size));
    fill(
      body,
      Array.from({ length: size }, (_, index) => element("tr", {}, ...cells(start + index))),
    );
    status.textContent = format.grouped(`${start + 1}–${start + size} of ${count}`);
  };
  const turner = (sign: string, name: string, target: () => number) => {
    const made = button(sign, () => turnTo(target()));
    made.setAttribute("aria-label", `${name} rows`);
    return made;
  };
  turnTo(centre - (size >> 1));
  const headings = element(
    "tr",
    {},
    ...head.map((content) => element("th", { scope: "col" }, ...content)),
  );
  const table = element("table", { "aria-label": caption }, element("thead", {}, headings), body);
  const pager =
    size < count &&
    element(
      "div",
      { class: "pager" },
      turner("«", "First", () => 0),
      turner("‹", "Earlier", () => start - size),
      status,
      turner("›", "Later", () => start + size),
      turner("»", "Last", () => count),
    );
  return [pager, scroller(caption, table)];
}

function footnote(series: Series): HTMLElement {
  const { isExact, isCutShort, isBinned, isNamed, slack, beyond, from } = series;
  const accuracy = slack.exactly
    ? `Bounded: each row is within ${slack.exactly.toExponential(1)} of the truth.`
    : isExact
      ? "Computed exactly."
      : "Computed in floating point.";
  const cut = "Cut short by a depth setting, so these may not be the true chances.";
  const ranges = isBinned ? " There are too many totals to list, so they are in ranges." : "";
  const ends = `${rowName(series, 0, "at-least")} to ${rowName(series, from.length - 1, "at-most")}`;
  const unlisted = isNamed
    ? "Outcomes in none of the rows"
    : `The whole table runs from ${ends}; totals past it`;
  const rest = beyond ? ` ${unlisted} have a chance of ${format.percent(beyond)}.` : "";
  return element("p", { class: "hint" }, (isCutShort ? cut : accuracy) + ranges + rest);
}

/** The first row with the highest chance. */
function peakOf({ chances: { exactly } }: Series): number {
  return exactly.reduce(
    (best, chance, row) => (chance > 1.000001 * (exactly[best] ?? 0) ? row : best),
    0,
  );
}

/** `full` is the chance whose bar fills its cell. */
function rowsOf(series: Series, view: View, full: number): Child[] {
  const count = series.from.length;
  if (count === 0) return [element("p", { class: "hint" }, "No outcomes.")];
  const hasFractions = fractionAt(series, 0, view) !== undefined;
  const cells = (row: number) => {
    const chance = chanceAt(series, row, view);
    const share = `--share: ${((100 * chance.value) / full).toFixed(1)}%`;
    const kind = series.isNamed ? "outcome" : "";
    return [
      element("th", { scope: "row", class: kind }, rowName(series, row, view)),
      element("td", { class: "chance", style: share }, element("span", {}, format.percent(chance))),
      ...(hasFractions ? [element("td", {}, fractionAt(series, row, view))] : []),
    ];
  };
  const head = [
    [isLabelled(series) ? "Outcome" : view === "exactly" ? "Total" : VIEW_NAMES[view]],
    ["Chance"],
    ...(hasFractions ? [["Fraction"]] : []),
  ];
  return [
    ...listing({ caption: series.label, head, count, centre: peakOf(series), cells }),
    footnote(series),
  ];
}

export function tablesOfSeries(all: Series[], view: View): HTMLElement {
  const peaks = all.map((series) => series.chances.exactly[peakOf(series)] ?? 0);
  const full = view === "exactly" ? Math.max(...peaks) : 1;
  const tables = all.map((series, index) => {
    const title = element("summary", {}, swatch(index), element("bdi", {}, series.label));
    const details = element("details", { class: "totals", style: seriesStyle(index) }, title);
    const build = () =>
      details.append(element("div", {}, ...rowsOf(series, viewFor(series, view), full)));
    details.open = index < OPEN_TABLES;
    if (details.open) build();
    else details.addEventListener("toggle", build, { once: true });
    return details;
  });
  const isWide = all.some(({ ways, isBinned }) => ways || isBinned);
  return element("div", { class: isWide ? "grid wide" : "grid" }, ...tables);
}

export function tableOfSweep(sweep: Sweep, scores: Scores, showsFractions: boolean): HTMLElement {
  const { names, values } = sweep;
  const rolls = sweep.rolls.slice(0, MOST_CURVES);
  const cells = (row: number) => {
    const figures = rolls.flatMap((_, roll) => scores.figures[roll * values.length + row] ?? []);
    const beats = (a: Figure, b: Figure) =>
      a.value - b.value > 2e-12 * Math.abs(a.value) + (a.slack ?? 0) + (b.slack ?? 0);
    const cell = (figure: Figure, roll: number) => {
      const isBest =
        figures.some((other) => beats(figure, other)) &&
        !figures.some((other) => beats(other, figure));
      const text = format.mean(figure, scores.isChance(roll));
      const exact =
        showsFractions &&
        figure.fraction &&
        element("small", {}, ` ${format.fraction(figure.fraction)}`);
      return element("td", {}, isBest ? element("mark", {}, text) : text, exact);
    };
    const keys = (values[row] ?? []).map((value) => element("th", { scope: "row" }, String(value)));
    return [...keys, ...figures.map(cell)];
  };
  const head = [
    ...names.map((name) => [name]),
    ...rolls.map(({ label }, roll) => [
      names.length === 1 && swatch(roll),
      element("bdi", {}, label),
    ]),
  ];
  const accuracy = rolls.every(({ isExact }) => isExact) ? "" : " Some are in floating point.";
  const marks = rolls.length > 1 ? " The highest in each row is marked." : "";
  const rest = rolls.length < sweep.count ? " The CSV has the other rolls." : "";
  return element(
    "div",
    { class: "sweep" },
    ...listing({ caption: scores.subject, head, count: values.length, centre: 0, cells }),
    element("p", { class: "hint" }, `${scores.subject} for each value.${accuracy}${marks}${rest}`),
  );
}
