// Tells a screen reader the outcome, once typing pauses.

import type { Calculation } from "../engine/calculation";
import type { Series } from "../engine/model";
import { byId } from "./dom";
import * as format from "./format";

const PAUSE_MS = 700;
const MOST_SPOKEN = 3;

let timer: ReturnType<typeof setTimeout> | undefined;

function outcomeOf({ problem, overview: { result }, chances }: Calculation): string {
  if (problem) return `No result: ${problem.message}.`;
  if (!result) return "";
  if (result.kind === "sweep") return `A sweep of ${result.values.length} values is in the table.`;
  const spoken = ({ label, reading, summary, isYesOrNo }: Series, index: number) => {
    const mean =
      summary && `${isYesOrNo ? "chance" : "mean"} ${format.mean(summary.mean, isYesOrNo)}`;
    const chance = chances.result?.[index];
    return [reading ?? label, mean, chance && `chance asked for ${format.percent(chance)}`]
      .filter(Boolean)
      .join(", ");
  };
  const more = result.series.length - MOST_SPOKEN;
  return [
    ...result.series.slice(0, MOST_SPOKEN).map(spoken),
    ...(more > 0 ? [`${more} more`] : []),
  ].join(". ");
}

export function announce(calculation: Calculation): void {
  const announcer = byId("announcer");
  const text = calculation.isWorking ? "Working." : outcomeOf(calculation);
  clearTimeout(timer);
  if (announcer.textContent === text) return;
  announcer.textContent = "";
  timer = setTimeout(() => {
    announcer.textContent = text;
  }, PAUSE_MS);
}
