// The charts as a file: the same drawings as on the screen, with their titles and legends.

import { element, shape } from "./dom";
import { draw } from "./drawing";
import { shortened } from "./format";
import { legendOf } from "./names";
import { seriesStyle } from "./palette";
import type { Plot } from "./plots";

const [WIDTH, HEIGHT, MARGIN, LINE] = [760, 400, 16, 20];
const MOST_CHARACTERS = 100;
/** Leaves room for what leads a name. */
const LONGEST_NAME = 70;
/** Written out as attributes, since few programs besides browsers know CSS variables. */
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "font-size",
  "text-anchor",
];

function caption(text: string, x: number, y: number, kind = "caption"): SVGElement {
  return shape("text", { x, y, class: kind }, shortened(text, MOST_CHARACTERS));
}

/** The items with commas between them, on as many lines as they need. */
function wrapped(items: string[]): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    const fits = last !== undefined && last.length + item.length + 2 <= MOST_CHARACTERS;
    lines.push(fits ? `${lines.pop()}, ${item}` : item);
  }
  return lines;
}

function fixPaint(picture: SVGElement): void {
  const stage = element("div", { class: "plot", hidden: "" }, picture);
  document.body.append(stage);
  const parts = [...picture.querySelectorAll("path, text, rect")];
  const paints = parts.map((part) => {
    const style = getComputedStyle(part);
    return PAINT.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")] as const);
  });
  stage.remove();
  parts.forEach((part, index) => {
    for (const [name, value] of paints[index] ?? []) part.setAttribute(name, value);
  });
}

/** One chart from the height `start` on, and the height at which it ends. */
function section(plot: Plot, start: number): { parts: SVGElement[]; end: number } {
  const top = start + MARGIN + LINE;
  const lineAt = (line: number) => top + HEIGHT + LINE * (line + 1);
  const names = legendOf(plot.curves, LONGEST_NAME);
  const legend = plot.curves.flatMap(({ series }, line) => [
    shape("path", {
      class: "curve",
      style: seriesStyle(series),
      d: `M${MARGIN} ${lineAt(line) - 4}h26`,
    }),
    caption(names[line] ?? "", MARGIN + 34, lineAt(line)),
  ]);
  const remarks = plot.remarks.map((text, line) =>
    caption(text, MARGIN, lineAt(plot.curves.length + line)),
  );
  const parts = [
    caption(plot.title, MARGIN, start + MARGIN + 8, "caption heading"),
    shape("g", { transform: `translate(0 ${top})` }, ...draw(plot, WIDTH, HEIGHT).picture.children),
    ...legend,
    ...remarks,
  ];
  return { parts, end: lineAt(plot.curves.length + remarks.length) };
}

/** `settings` are what the charts depend on, and their legends do not say. */
export function pictureFile(plots: Plot[], settings: string[]): Blob {
  const width = WIDTH;
  let height = 0;
  const sections = plots.flatMap((plot) => {
    const { parts, end } = section(plot, height);
    height = end;
    return parts;
  });
  for (const line of wrapped(settings)) {
    sections.push(caption(line, MARGIN, height));
    height += LINE;
  }
  const picture = shape(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", role: "img" },
    shape("title", {}, plots.map(({ title }) => title).join("; ")),
    shape("rect", { width, height, class: "paper" }),
    ...sections,
  );
  fixPaint(picture);
  // XML has no way to write these characters.
  const text = new XMLSerializer()
    .serializeToString(picture)
    .replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
  return new Blob([text], { type: "image/svg+xml" });
}
