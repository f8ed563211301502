// Progress and a Stop button, which appear only once work has lasted long enough to notice.

import type { Calculation } from "../engine/calculation";
import { button, element, fill } from "./dom";

const TICK_MS = 200;

export function workView(box: HTMLElement, calculation: Calculation, afterStop: () => void) {
  const bar = element("progress", { "aria-label": "Progress" });
  const elapsed = element("span");
  const stop = button("Stop", () => {
    calculation.stop();
    afterStop();
  });
  fill(box, [bar, elapsed, stop]);
  let timer: ReturnType<typeof setInterval> | undefined;

  const tick = (started: number) => {
    const { progress } = calculation.engine;
    if (progress === undefined) bar.removeAttribute("value");
    else bar.value = progress;
    elapsed.textContent = `${((performance.now() - started) / 1000).toFixed(1)} s`;
    box.hidden = false;
  };
  return (isWorking: boolean) => {
    if (isWorking) {
      timer ??= setInterval(tick, TICK_MS, performance.now());
      return;
    }
    clearInterval(timer);
    timer = undefined;
    box.hidden = true;
  };
}
