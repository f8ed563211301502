// A table of any length, a page of rows at a time.

import { button, type Child, element, fill, scroller } from "./dom";
import * as format from "./format";

/** Up to `WHOLE` rows are listed at once, and more are listed `PAGE` at a time. */
const WHOLE = 60;
const PAGE = 25;

interface Listing {
  caption: string;
  head: Child[][];
  count: number;
  /** A row that the first page shows. */
  centre: number;
  cells(row: number): HTMLElement[];
}

export function listing({ caption, head, count, centre, cells }: Listing): Child[] {
  const size = count <= WHOLE ? count : PAGE;
  const body = element("tbody");
  const status = element("span", { "aria-live": "polite" });
  let start = 0;
  const turnTo = (wanted: number) => {
    start = Math.max(0, Math.min(wanted, count - size));
    fill(
      body,
      Array.from({ length: size }, (_, index) => element("tr", {}, ...cells(start + index))),
    );
    status.textContent = format.grouped(`${start + 1}–${start + size} of ${count}`);
  };
  const turner = (sign: string, name: string, target: () => number) => {
    const made = button(sign, () => turnTo(target()));
    made.setAttribute("aria-label", `${name} rows`);
    return made;
  };
  turnTo(centre - (size >> 1));
  const headings = element(
    "tr",
    {},
    ...head.map((content) => element("th", { scope: "col" }, ...content)),
  );
  const table = element("table", { "aria-label": caption }, element("thead", {}, headings), body);
  const pager =
    size < count &&
    element(
      "div",
      { class: "pager" },
      turner("«", "First", () => 0),
      turner("‹", "Earlier", () => start - size),
      status,
      turner("›", "Later", () => start + size),
      turner("»", "Last", () => count),
    );
  return [pager, scroller(caption, table)];
}
