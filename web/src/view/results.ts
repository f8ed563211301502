// The results column. An answer to an earlier question is greyed and labelled as out of date.

import type { SeriesLine } from "../editor/marks";
import type { Calculation } from "../engine/calculation";
import { headingsOf, type Overview, type Problem, type Tables } from "../engine/model";
import { thresholdIn } from "../engine/threshold";
import { type State, sameName, type View } from "../state/state";
import { saveFile } from "./actions";
import { Chart } from "./chart";
import { diceOf } from "./dice";
import { byId, type Child, element, fill, remark, whenChanged } from "./dom";
import type { ResultsHost } from "./host";
import { pictureFile } from "./picture";
import { kindsIn, plotOfSweep } from "./plot-sweep";
import { plotOfTables } from "./plot-tables";
import type { Plot } from "./plots";
import { chanceOfAtLeast } from "./rows";
import { duel, summaryOfSweep, summaryOfTables, type Threshold } from "./summary";
import { tableOfSweep, tablesOfSeries } from "./tables";

/** Most answers come sooner than this, and must not make the page blink. */
const BLINK_MS = 80;

const results = byId("results");
const answer = byId("answer");
/** A sweep has one for each kind of figure. */
const charts = ["chart", "second-chart", "third-chart"].map((id) => ({
  card: byId(`${id}-card`),
  title: byId(`${id}-title`),
  chart: new Chart(byId(id)),
}));

let shownPlots: Plot[] = [];
let shownSettings: string[] = [];

export function saveChart(): void {
  saveFile(pictureFile(shownPlots, shownSettings), "pipsum.svg");
}

/** The line of each roll that has one colour throughout. */
export function seriesLinesOf(overview: Overview): SeriesLine[] {
  const hasOwn = overview.kind === "tables" || overview.names.length === 1;
  return headingsOf(overview).flatMap(({ line, isNamed, isFigure }, series): SeriesLine[] =>
    line && hasOwn && !(overview.kind === "tables" ? isFigure : isNamed) ? [[line, series]] : [],
  );
}

function showPlots(plots: Plot[]): void {
  shownPlots = plots;
  byId("download-svg").hidden = !plots.length;
  charts.forEach(({ card, title, chart }, place) => {
    card.hidden = place >= plots.length;
    title.textContent = plots[place]?.title ?? "";
    chart.show(plots[place]);
  });
}

function explain(lead: string, problem: Problem | undefined): Child {
  return problem && remark(`${lead}: ${problem.message}.`);
}

const drawChart = whenChanged((overview: Overview, view: View, axisName: string) => {
  shownSettings = overview.settings;
  const names = overview.kind === "sweep" ? overview.names : [];
  const axis = Math.max(
    names.findIndex((name) => sameName(name, axisName)),
    0,
  );
  const menu = byId<HTMLSelectElement>("axis");
  fill(
    menu,
    names.map((name) => element("option", { value: name }, name)),
  );
  menu.selectedIndex = axis;
  byId("axis-choice").hidden = names.length < 2;
  if (overview.kind === "sweep") {
    showPlots(kindsIn(overview).map((kind) => plotOfSweep(overview, kind, axis)));
  } else {
    showPlots(overview.series.every((it) => it.isFigure) ? [] : [plotOfTables(overview, view)]);
  }
});

const drawTables = whenChanged((overview: Overview, view: View) => {
  const made =
    overview.kind === "tables" ? tablesOfSeries(overview.series, view) : tableOfSweep(overview);
  fill(byId("tables"), [made]);
});

function thresholdOf(
  tables: Tables,
  state: State,
  { chances }: Calculation,
): Threshold | Problem | undefined {
  const { total, problem } = thresholdIn(state);
  if (!total) return problem;
  if (state.language === "notation") return chances.problem ?? { total, chances: chances.result };
  return { total, chances: tables.series.map((series) => chanceOfAtLeast(series, BigInt(total))) };
}

function showAnswer(
  overview: Overview,
  state: State,
  calculation: Calculation,
  host: ResultsHost,
): void {
  const { sweptChances, fractions, versus, file } = calculation;
  const finest = sweptChances.result ?? fractions.result ?? overview;
  byId("view").hidden =
    overview.kind === "sweep" ||
    !(calculation.hasTotals || overview.series.some(({ order }) => order));
  byId("threshold").hidden = !calculation.hasTotals;
  drawChart(sweptChances.result ?? overview, state.view, state.axis);
  drawTables(finest, state.view);

  const asked =
    calculation.hasTotals && finest.kind === "tables"
      ? thresholdOf(finest, state, calculation)
      : ((calculation.hasTotals ? thresholdIn(state).problem : undefined) ?? sweptChances.problem);
  const [threshold, problem] =
    asked && "message" in asked ? [undefined, asked] : [asked, undefined];
  byId("at-least").setAttribute("aria-invalid", String(problem !== undefined));
  const dice = state.language === "notation" ? diceOf(calculation) : () => [];
  const focused = document.activeElement?.closest("#summary button")?.id;
  fill(byId("summary"), [
    explain("That chance could not be found", problem),
    ...overview.remarks.map(remark),
    ...(finest.kind === "sweep"
      ? summaryOfSweep(finest, dice, host)
      : summaryOfTables(finest.series, threshold, state.fractions, dice, host)),
    versus.result && duel(versus.result),
  ]);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });

  const isBinned = overview.kind === "tables" && overview.series.some((series) => series.isBinned);
  const isEstimate = headingsOf(overview).some(({ samples }) => samples);
  const lack = isEstimate ? "this is an estimate" : isBinned && "there are too many totals to list";
  const noFractions = state.fractions && lack ? { message: lack } : undefined;
  fill(byId("table-remarks"), [
    explain("No fractions", fractions.problem ?? noFractions),
    explain("No download", file.problem),
  ]);
}

let dimming: ReturnType<typeof setTimeout> | undefined;

/** Greys the answer and lays `notice` over it; with no notice, does neither. */
function cover(notice = ""): void {
  clearTimeout(dimming);
  dimming = undefined;
  answer.inert = notice !== "";
  const old = notice && !answer.hidden ? " Below is an earlier result, now out of date." : "";
  byId("results-state").textContent = notice + old;
}

export function showResults(state: State, calculation: Calculation, host: ResultsHost): void {
  const overview = calculation.overview.result;
  results.setAttribute("aria-busy", String(calculation.isWorking));
  if (calculation.overview.problem || (!overview && calculation.problem)) {
    results.dataset.state = "stale";
    cover("No result.");
    return;
  }
  if (!overview && calculation.isWorking) {
    results.dataset.state = "working";
    dimming ??= setTimeout(cover, BLINK_MS, "Working…");
    return;
  }
  const isEmpty = overview?.kind === "tables" && overview.series.length === 0;
  answer.hidden = !overview || isEmpty;
  results.dataset.state = answer.hidden ? "empty" : "fresh";
  const prompt =
    state.language === "anydice"
      ? "What the program outputs will appear here."
      : "Type a roll to see its odds.";
  cover(answer.hidden ? prompt : "");
  if (overview && !isEmpty) showAnswer(overview, state, calculation, host);
}
