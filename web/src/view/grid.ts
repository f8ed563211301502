// The chances of a record of two fields, as a shaded grid.

import type { Grid } from "../engine/model";
import { element, scroller } from "./dom";

/** The last row and column hold the sums, and are not shaded. */
export function gridOf({ down, across, cells }: Grid, caption: string): HTMLElement {
  const inner = cells.slice(0, -1).flatMap((row) => row.slice(0, -1));
  const peak = Math.max(...inner.map((cell) => cell?.value ?? 0));
  const row = (own: Grid["cells"][number], place: number) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, down.labels[place]),
      ...own.map((cell, column) => {
        const isSum = place === cells.length - 1 || column === own.length - 1;
        const share = isSum || !cell ? 0 : (100 * cell.value) / peak;
        return element("td", { style: `--share: ${share.toFixed(0)}%` }, cell?.text);
      }),
    );
  const fields = element(
    "tr",
    {},
    element("th", { scope: "col", rowspan: "2" }, down.name),
    element("th", { scope: "colgroup", colspan: String(across.labels.length) }, across.name),
  );
  const values = across.labels.map((label) => element("th", { scope: "col" }, label));
  const table = element(
    "table",
    { class: "shaded", "aria-label": caption },
    element("thead", {}, fields, element("tr", {}, ...values)),
    element("tbody", {}, ...cells.map(row)),
  );
  return scroller(caption, table);
}
