// A series keeps its colour and dashes in the chart, the summary and the tables.

import { element } from "./dom";

const COLOURS = 8;
const PATTERNS = [
  "--border-style: solid; --dashes: none",
  "--border-style: dashed; --dashes: 8 5",
  "--border-style: dotted; --dashes: 2 4",
];

/** For a `style` attribute: sets `--series` and the pattern for all within. */
export function seriesStyle(series: number): string {
  const pattern = PATTERNS[Math.floor(series / COLOURS) % PATTERNS.length];
  return `--series: var(--series-${series % COLOURS}); ${pattern}`;
}

export function swatch(series: number): HTMLElement {
  return element("span", { class: "swatch", style: seriesStyle(series) });
}
