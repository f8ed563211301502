// The buttons that ask again for work that was stopped or met a limit.

import type { Calculation } from "../engine/calculation";
import { restartDownload } from "../engine/download";
import type { Problem } from "../engine/model";
import { button } from "./dom";

export function secondTries(problem: Problem, calculation: Calculation): HTMLElement[] {
  if (problem.isInput) return [];
  const seconds = problem.code === "time-limit" && calculation.longerSeconds;
  const again = button("Try again", () => {
    restartDownload();
    calculation.retry();
  });
  if (!seconds) return [again];
  return [button(`Allow ${seconds / 60} minutes`, () => calculation.retry(seconds)), again];
}
