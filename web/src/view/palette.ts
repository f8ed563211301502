// A series keeps its colour and dashes in the chart, the summary and the tables.

import { element, shape } from "./dom";

const COLOURS = 8;
/** Their number shares no factor with the colours', so the first 40 series all differ. */
const DASHES = ["none", "7 3", "2 3", "9 3 2 3", "14 5"];

/** For a `style` attribute: sets `--series` and `--dashes` for all within. */
export function seriesStyle(series: number): string {
  return `--series: var(--series-${series % COLOURS}); --dashes: ${DASHES[series % DASHES.length]}`;
}

export function swatch(series: number): HTMLElement {
  const sample = shape(
    "svg",
    { viewBox: "0 0 26 4", "aria-hidden": "true" },
    shape("path", { d: "M0 2h26" }),
  );
  return element("span", { class: "swatch", style: seriesStyle(series) }, sample);
}
