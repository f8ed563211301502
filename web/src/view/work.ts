// Progress and the Stop button, which appear only once work has lasted long enough to notice.

import type { Calculation } from "../engine/calculation";
import { byId } from "./dom";

const TICK_MS = 200;

export function workView(calculation: Calculation, afterStop: () => void): () => void {
  const box = byId("work");
  const bar = byId<HTMLProgressElement>("progress");
  let timer: ReturnType<typeof setInterval> | undefined;
  byId("stop").addEventListener("click", () => {
    calculation.stop();
    afterStop();
  });

  const tick = (started: number) => {
    const { progress } = calculation.engine;
    if (progress === undefined) bar.removeAttribute("value");
    else bar.value = progress;
    byId("elapsed").textContent = `${((performance.now() - started) / 1000).toFixed(1)} s`;
    box.hidden = false;
  };
  return () => {
    if (calculation.isWorking) {
      timer ??= setInterval(tick, TICK_MS, performance.now());
      return;
    }
    clearInterval(timer);
    timer = undefined;
    box.hidden = true;
  };
}
