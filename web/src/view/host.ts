import type { State } from "../state/state";

/** What the results can ask of the rest of the page. */
export interface ResultsHost {
  edit(part: Partial<State>): void;
  focusLine(line: number): void;
}
