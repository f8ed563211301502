// Decides which tasks the state calls for, and holds only results that belong to it.

import type { State } from "../state/state";
import { hasTotals } from "./chances";
import { Engine, USUAL_SECONDS } from "./client";
import { headingsOf, type Problem } from "./model";
import { type Query, queryOf, queryOfCandidate, sampled } from "./query";
import type { Tasks } from "./tasks";
import { thresholdIn } from "./threshold";

export const STOPPED: Problem = { message: "stopped before there was an answer" };

const CHOICE = /\b(?<!find\s+)(best|least)\s*\(/i;
const MAY_SEARCH = /\bfind\b/i;
/** The time limits that can be asked for, one after the other. */
const LONGER_SECONDS = [600, 3600];

/** One task, and its outcome for the arguments that are wanted now. */
class Step<Name extends keyof Tasks> {
  result: ReturnType<Tasks[Name]> | undefined;
  problem: Problem | undefined;
  private key: string | undefined;
  private running: AbortController | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly task: Name,
    private readonly onDone: () => void,
  ) {}

  get isPending(): boolean {
    return this.running !== undefined;
  }

  /** Other arguments than last time, or none, cancel the task and forget its outcome. */
  want(args?: Parameters<Tasks[Name]>): void {
    const key = args && JSON.stringify(args);
    if (key === this.key) return;
    this.running?.abort();
    this.key = key;
    this.running = this.result = this.problem = undefined;
    if (!args) return;
    this.running = new AbortController();
    const { signal } = this.running;
    void this.engine.run(signal, this.task, ...args).then((outcome) => {
      if (!outcome || signal.aborted) return;
      this.running = undefined;
      Object.assign(this, outcome);
      this.onDone();
    });
  }

  stop(): void {
    if (!this.running) return;
    this.running.abort();
    this.running = undefined;
    this.problem = STOPPED;
  }
}

export class Calculation {
  readonly engine = new Engine();
  readonly inspection = this.step("inspect");
  readonly search = this.step("search");
  readonly overview = this.step("overview");
  readonly chances = this.step("chances");
  /** A sweep again, with the chances of at least a total. */
  readonly sweptChances = this.step("overview");
  readonly fractions = this.step("overview");
  readonly versus = this.step("versus");
  readonly rankings = this.step("rankings");
  readonly strategies = this.step("strategies");
  readonly file = this.step("csv");
  readonly throws = this.step("roll");
  /** The place of the roll that `throws` are of. */
  thrown: number | undefined;
  private readonly steps = [
    this.inspection,
    this.search,
    this.overview,
    this.chances,
    this.sweptChances,
    this.fractions,
    this.versus,
    this.rankings,
    this.strategies,
    this.file,
    this.throws,
  ];
  /** The conditions that narrow the strategies. They are not worked out while there is no list. */
  situation: string[] | undefined;
  /** Without sampling. */
  private query: Query | undefined;

  constructor(
    private state: State,
    private readonly onChange: () => void,
  ) {}

  get isWorking(): boolean {
    return this.steps.some((step) => step.isPending);
  }

  /** Whether any roll that is answered may meet a `best` or a `least`. */
  get hasChoices(): boolean {
    const { language, text } = this.state;
    return language === "notation" && this.played.length > 0 && CHOICE.test(text);
  }

  /** The places of the lines that are rolls, and not figures. */
  private get played(): number[] {
    const all = this.overview.result ? headingsOf(this.overview.result) : [];
    return [...new Set(all.filter(({ isFigure }) => !isFigure).map(({ source }) => source))];
  }

  /** The next time limit that can be asked for. */
  get longerSeconds(): number | undefined {
    return LONGER_SECONDS.find((seconds) => seconds > this.engine.seconds);
  }

  /** Why there is no overview. */
  get problem(): Problem | undefined {
    return this.inspection.problem ?? this.search.problem ?? this.overview.problem;
  }

  update(state: State): void {
    if (state.text !== this.state.text) {
      this.situation = undefined;
      this.engine.seconds = USUAL_SECONDS;
    }
    // Stopping also ends tasks that only waited their turn, and a sample needs those too.
    if (state.samples !== this.state.samples) {
      for (const step of this.steps) if (step.problem === STOPPED) step.want();
    }
    this.state = state;
    this.file.want();
    this.throws.want();
    this.advance();
  }

  stop(): void {
    for (const step of this.steps) step.stop();
    this.onChange();
  }

  retry(seconds = this.engine.seconds): void {
    this.engine.seconds = seconds;
    for (const step of this.steps) if (step.problem) step.want();
    this.advance();
  }

  askStrategies(situation: string[]): void {
    this.situation = situation;
    if (this.strategies.problem) this.strategies.want();
    this.advance();
  }

  /** Whether any roll has totals, of which "at least" can be asked. */
  get hasTotals(): boolean {
    const overview = this.overview.result;
    if (!overview) return false;
    return headingsOf(overview).some(hasTotals);
  }

  /** Writes what the page shows as CSV; the outcome arrives in `file`. */
  downloadCsv(): void {
    const { query, state } = this;
    if (!query || !this.overview.result) return;
    const { total } = thresholdIn(state);
    const hasChances = this.chances.result ?? this.sweptChances.result;
    const isShown = query.question === "run" || hasChances;
    const extras = {
      threshold: isShown ? total : undefined,
      view: this.overview.result.kind === "tables" ? state.view : undefined,
      exact: this.fractions.result && true,
    };
    this.file.want();
    this.file.want([sampled(query, state.samples), extras]);
    this.onChange();
  }

  /** Rolls the roll at this place in the text, die by die. */
  roll(place: number): void {
    const [seed] = crypto.getRandomValues(new BigUint64Array(1));
    this.thrown = place;
    this.throws.want(this.query && [this.query, place, String(seed)]);
    this.onChange();
  }

  private step<Name extends keyof Tasks>(task: Name): Step<Name> {
    return new Step(this.engine, task, () => this.advance());
  }

  private wantOverview(names: string[] | undefined, isSearch = false): void {
    const { state, search } = this;
    const whole = names && queryOf(state, names);
    const isSearched = isSearch && whole?.question === "table";
    search.want(isSearched ? [whole] : undefined);
    this.query = isSearched ? search.result && queryOfCandidate(state, search.result) : whole;
    this.overview.want(this.query && [sampled(this.query, state.samples)]);
  }

  private advance(): void {
    const { state, inspection } = this;
    // With no values to pass on and nothing to find, the overview need not wait for the inspection.
    const waits =
      state.language === "notation" && (state.parameters.length > 0 || MAY_SEARCH.test(state.text));
    if (!waits) this.wantOverview([]);
    inspection.want([state.text, state.dialect]);
    if (waits) this.wantOverview(inspection.result?.parameters, inspection.result?.isSearch);

    const overview = this.overview.result;
    const plain = overview && this.query;
    const answered = plain && sampled(plain, state.samples);
    const isSolved = answered && !answered.samples;
    const rolls = answered?.question === "table" ? answered : undefined;
    const series = overview?.kind === "tables" ? overview.series : [];
    const atLeast = this.hasTotals && thresholdIn(state).total;
    const canListFractions = state.fractions && !series.some(({ isBinned }) => isBinned);
    const skipped = series.filter((one) => !hasTotals(one)).map(({ source }) => source);
    const [tables, sweep] = overview?.kind === "sweep" ? [undefined, rolls] : [rolls, undefined];
    this.fractions.want(isSolved && canListFractions ? [answered, { exact: true }] : undefined);
    const exact = this.fractions.result && true;
    const wantsFractions = state.fractions && !state.samples;
    this.chances.want(tables && atLeast ? [tables, atLeast, wantsFractions, skipped] : undefined);
    this.sweptChances.want(sweep && atLeast ? [sweep, { threshold: atLeast, exact }] : undefined);
    const isPair = isSolved && series.length === 2 && !skipped.length;
    this.versus.want(tables && isPair ? [tables] : undefined);

    const game = this.hasChoices ? plain : undefined;
    this.rankings.want(game && [game, this.played]);
    this.strategies.want(game && this.situation && [game, this.situation]);
    this.onChange();
  }
}
