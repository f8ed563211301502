// The tables of totals and of sweeps.

import { chanceAt, isLabelled, viewFor } from "../engine/chances";
import type { Figure, Series, Sweep, Track } from "../engine/model";
import type { View } from "../state/state";
import { type Child, element, folded } from "./dom";
import * as format from "./format";
import { gridOf } from "./grid";
import { listing } from "./listing";
import { legendOf } from "./names";
import { seriesStyle, swatch } from "./palette";
import { kindsIn, nameOf, subjectOf } from "./plot-sweep";
import { MOST_CURVES } from "./plots";
import { fractionAt, rowName, smallPrint, VIEW_NAMES } from "./rows";

/** Further tables are built when they are opened. */
const OPEN_TABLES = 8;
const LONGEST_TITLE = 50;
const OTHER_COLUMNS = "The CSV has the other columns, and a row's highest may be among them.";

function footnote(series: Series, view: View): HTMLElement {
  const { isExact, isCutShort, isBinned, isNamed, views, beyond, names, samples } = series;
  const { slack } = views.exactly;
  const accuracy =
    (samples && `Estimated from ${format.grouped(String(samples))} plays.`) ||
    (slack && `Bounded: each row is within ${slack.toExponential(1)} of the truth.`) ||
    (isExact ? "Computed exactly." : "Computed in floating point.");
  const cut = "Cut short by a depth setting, so these may not be the true chances.";
  const ranges = isBinned ? " There are too many totals to list, so they are in ranges." : "";
  const ends = `${rowName(series, 0, "at-least")} to ${rowName(series, names.length - 1, "at-most")}`;
  const unlisted = isNamed
    ? "Outcomes in none of the rows"
    : `The whole table runs from ${ends}; totals past it`;
  const rest = beyond ? ` ${unlisted} have a chance of ${beyond}.` : "";
  const order = series.order && view !== "exactly" ? ` They are ${series.order}.` : "";
  return element("p", { class: "hint" }, (isCutShort ? cut : accuracy) + ranges + rest + order);
}

/** The first row with the highest chance. */
function peakOf({ views }: Series): number {
  const exactly = views.exactly.digits.map(Number);
  return exactly.reduce(
    (best, chance, row) => (chance > 1.000001 * (exactly[best] ?? 0) ? row : best),
    0,
  );
}

/** `full` is the chance whose bar fills its cell. */
function rowsOf(series: Series, view: View, full: number): Child[] {
  const count = series.names.length;
  if (count === 0) return [element("p", { class: "hint" }, "No outcomes.")];
  const hasFractions = fractionAt(series, 0, view) !== undefined;
  if (series.grid && !hasFractions && !series.samples)
    return [gridOf(series.grid, series.label), footnote(series, view)];
  const cells = (row: number) => {
    const chance = chanceAt(series, row, view);
    const share = `--share: ${((100 * chance.value) / full).toFixed(1)}%`;
    const name = rowName(series, row, view);
    const kind = series.isNamed ? "outcome" : series.isBinned ? "range" : "";
    return [
      element(
        "th",
        { scope: "row", class: kind },
        series.isBinned ? name.replace(" ", "\u00a0") : name,
      ),
      element("td", { class: "chance", style: share }, element("span", {}, chance.text)),
      ...(hasFractions ? [element("td", {}, fractionAt(series, row, view))] : []),
      ...(chance.interval ? [element("td", { class: "interval" }, chance.interval[2])] : []),
    ];
  };
  const head = [
    [view !== "exactly" ? VIEW_NAMES[view] : isLabelled(series) ? "Outcome" : "Total"],
    ["Chance"],
    ...(hasFractions ? [["Fraction"]] : []),
    ...(series.samples ? [["95% interval"]] : []),
  ];
  return [
    ...listing({ caption: series.label, head, count, centre: peakOf(series), cells }),
    footnote(series, view),
  ];
}

export function tablesOfSeries(all: Series[], view: View): HTMLElement {
  const peaks = all.map((series) => chanceAt(series, peakOf(series), "exactly").value);
  const full = view === "exactly" ? Math.max(...peaks) : 1;
  const names = legendOf(all, LONGEST_TITLE);
  const tables = all.map((series, index) => {
    if (series.isFigure) return undefined;
    const title = [swatch(index), element("bdi", {}, names[index])];
    const rows = () => rowsOf(series, viewFor(series, view), full);
    const details = folded("totals", title, index < OPEN_TABLES, rows);
    details.setAttribute("style", seriesStyle(index));
    return details;
  });
  const isWide = all.some(
    ({ views, isBinned, grid, samples }) =>
      views.exactly.denominator || isBinned || grid || samples,
  );
  return element("div", { class: isWide ? "grid wide" : "grid" }, ...tables);
}

export function tableOfSweep(sweep: Sweep): HTMLElement {
  const { names, values, counts } = sweep;
  const tracks = sweep.tracks.slice(0, MOST_CURVES);
  const cells = (row: number) => {
    const cell = ({ figures }: Track) => {
      const figure: Partial<Figure> = figures[row] ?? {};
      const shown = format.grouped(figure.text ?? "");
      return element(
        "td",
        {},
        figure.isHighest ? element("mark", {}, shown) : shown,
        smallPrint(figure),
      );
    };
    const keys = (values[row] ?? []).map((value) => element("th", { scope: "row" }, String(value)));
    return [...keys, ...tracks.map(cell)];
  };
  const head = [
    ...names.map((name) => [name]),
    ...legendOf(tracks.map((track) => nameOf(track, sweep))).map((label, place) => [
      names.length === 1 && swatch(place),
      element("bdi", {}, label),
    ]),
  ];
  const [first, ...others] = kindsIn(sweep).map((kind) => subjectOf(sweep, kind));
  const caption = [first, ...others.map((subject) => subject.toLowerCase())].join(" or ");
  const marked = sweep.tracks.filter(({ figures }) => figures.some((it) => it.isHighest));
  const compared = [...new Set(marked.map(({ kind }) => kind))];
  const hints = [
    `${caption}, by ${names.join(" and ")} (${sweep.accuracy}).`,
    tracks.some(({ samples }) => samples) && "Under each estimate is its 95% interval.",
    compared.length && `Each row marks its highest ${compared.join(" and its highest ")}.`,
    tracks.length < counts.mean + counts.chance + counts.value &&
      `${tracks.some(({ isNamed }) => isNamed) ? "These are the likeliest outcomes. " : ""}${OTHER_COLUMNS}`,
  ];
  return element(
    "div",
    { class: "sweep" },
    ...listing({ caption, head, count: values.length, centre: 0, cells }),
    element("p", { class: "hint" }, hints.filter(Boolean).join(" ")),
  );
}
