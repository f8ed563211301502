// Estimates by random plays: when they are offered, and the notice that stands over them.

import { STOPPED } from "../engine/calculation";
import type { Problem } from "../engine/model";
import type { State } from "../state/state";
import { button, byId, element, fill, whenChanged } from "./dom";
import { grouped } from "./format";

const [FEWEST_PLAYS, FIRST_PLAYS, MOST_PLAYS] = [100, 10_000, 100_000_000];

type Edit = (part: Partial<State>) => void;

/** The ways on from a problem. */
export function samplingOffers(problem: Problem, state: State, edit: Edit): HTMLElement[] {
  if (state.language !== "notation") return [];
  const isTooLong = problem === STOPPED || problem.code === "time-limit";
  // The engine knows when plays would not help, as where they need a strategy.
  const wouldHelp = problem === STOPPED || problem.canBeSampled;
  const offer = (text: string, samples: number) => [button(text, () => edit({ samples }))];
  if (!state.samples) return wouldHelp ? offer("Estimate by sampling", FIRST_PLAYS) : [];
  const fewer = Math.round(state.samples / 10);
  return [
    ...(isTooLong && fewer >= FEWEST_PLAYS ? offer("Fewer plays", fewer) : []),
    ...offer("Solve exactly", 0),
  ];
}

export function samplingView(edit: Edit): (samples: number) => void {
  return whenChanged((samples: number) => {
    const text = `An estimate from ${grouped(String(samples))} random plays, with 95% intervals.`;
    byId("estimate").hidden = !samples;
    fill(
      byId("estimate"),
      samples
        ? [
            element("p", { class: "remark" }, text),
            samples < MOST_PLAYS &&
              button("Ten times as many", () => edit({ samples: 10 * samples })),
            button("Solve exactly", () => edit({ samples: 0 })),
          ]
        : [],
    );
  });
}
