// Decides which tasks the state calls for, and holds only results that belong to it.

import type { State } from "../state/state";
import { isLabelled } from "./chances";
import { Engine } from "./client";
import type { Problem } from "./model";
import { type Query, queryOf } from "./query";
import type { Tasks } from "./tasks";
import { thresholdIn } from "./threshold";

export const STOPPED: Problem = { message: "stopped before there was an answer" };

const CHOICE = /\b(best|least)\s*\(/i;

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
  readonly overview = this.step("overview");
  readonly chances = this.step("chances");
  /** A sweep again, with the chances of at least a total. */
  readonly sweptChances = this.step("overview");
  readonly fractions = this.step("overview");
  readonly versus = this.step("versus");
  readonly strategies = this.step("strategies");
  readonly file = this.step("csv");
  readonly throws = this.step("roll");
  /** The place of the roll that `throws` are of. */
  thrown: number | undefined;
  private readonly steps = [
    this.inspection,
    this.overview,
    this.chances,
    this.sweptChances,
    this.fractions,
    this.versus,
    this.strategies,
    this.file,
    this.throws,
  ];
  private query: Query | undefined;

  constructor(
    private state: State,
    private readonly onChange: () => void,
  ) {}

  get isWorking(): boolean {
    return this.steps.some((step) => step.isPending);
  }

  /** Why there is no overview. */
  get problem(): Problem | undefined {
    return this.inspection.problem ?? this.overview.problem;
  }

  update(state: State): void {
    this.state = state;
    this.file.want();
    this.throws.want();
    this.advance();
  }

  stop(): void {
    for (const step of this.steps) step.stop();
    this.onChange();
  }

  retry(): void {
    for (const step of this.steps) if (step.problem) step.want();
    this.advance();
  }

  /** Whether any roll has totals, of which "at least" can be asked. */
  get hasTotals(): boolean {
    const overview = this.overview.result;
    if (!overview) return false;
    return !(overview.kind === "tables" ? overview.series : overview.tracks).every(isLabelled);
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
    this.file.want([query, extras]);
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

  private advance(): void {
    const { state } = this;
    const wantOverview = (names: string[] | undefined) => {
      this.query = names && queryOf(state, names);
      this.overview.want(this.query && [this.query]);
    };
    // With no values to pass on, the overview need not wait to hear which parameters are used.
    const hasValues = state.language === "notation" && state.parameters.length > 0;
    if (!hasValues) wantOverview([]);
    this.inspection.want([state.text, state.dialect]);
    if (hasValues) wantOverview(this.inspection.result?.parameters);

    const { query } = this;
    const overview = this.overview.result;
    const answered = overview && query;
    const rolls = answered?.question === "table" ? answered : undefined;
    const series = overview?.kind === "tables" ? overview.series : [];
    const atLeast = this.hasTotals && thresholdIn(state).total;
    const canListFractions = state.fractions && !series.some(({ isBinned }) => isBinned);
    const labelled = series.filter(isLabelled).map(({ source }) => source);
    const [tables, sweep] = overview?.kind === "sweep" ? [undefined, rolls] : [rolls, undefined];
    this.fractions.want(answered && canListFractions ? [answered, { exact: true }] : undefined);
    const exact = this.fractions.result && true;
    this.chances.want(tables && atLeast ? [tables, atLeast, state.fractions, labelled] : undefined);
    this.sweptChances.want(sweep && atLeast ? [sweep, { threshold: atLeast, exact }] : undefined);
    this.versus.want(tables && series.length === 2 && !labelled.length ? [tables] : undefined);
    this.strategies.want(rolls && CHOICE.test(state.text) ? [rolls] : undefined);
    this.onChange();
  }
}
