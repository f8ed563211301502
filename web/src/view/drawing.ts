// A plot as SVG, for the screen and for the saved picture.

import { shape } from "./dom";
import { shortened, tick } from "./format";
import { seriesStyle } from "./palette";
import { type Curve, markAt, type Plot } from "./plots";

const CHARACTER_WIDTH = 7.5;
const [TOP, RIGHT, BOTTOM] = [10, 12, 40];
const MOST_DOTS = 60;
/** Labels too wide for their bars stand upright, in at most this share of the height. */
const UPRIGHT_SHARE = 0.4;

type Scale = (value: number) => number;

export interface Drawing {
  picture: SVGElement;
  /** From values to pixels. */
  x: Scale;
  /** Marks the place `at` on the axis and on each curve; with no place, nothing. */
  point(at: number | undefined): void;
}

function scale(low: number, high: number, start: number, end: number): Scale {
  return (value) => Math.round(10 * (start + ((value - low) / (high - low)) * (end - start))) / 10;
}

/** At most `most` round values from `low` to `high`, at least `least` apart, with their labels. */
function marks(low: number, high: number, most: number, least = 0) {
  const size = Math.max((high - low) / most, least);
  const decade = 10 ** Math.floor(Math.log10(size));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= size) ?? 10);
  const first = Math.ceil(low / step);
  const values = Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
  return values.map((value) => ({ value, label: tick(value, step) }));
}

const widest = (all: { label: string }[]) =>
  CHARACTER_WIDTH * Math.max(1, ...all.map(({ label }) => label.length));

/** A path of no length with round ends is a dot. */
const dot = (x: number, y: number) => `M${x} ${y}h0`;

function line(curve: Curve, x: Scale, y: Scale, isAlone: boolean): SVGElement[] {
  const [first] = curve.corners;
  if (!first) return [];
  const d = `M${curve.corners.map(([at, height]) => `${x(at)} ${y(height)}`).join("L")}`;
  const dots = curve.marks.filter(({ isDrawn }) => isDrawn);
  const marked = dots.length <= MOST_DOTS ? dots : [];
  return [
    ...(isAlone ? [shape("path", { class: "area", d: `${d}V${y(0)}H${x(first[0])}` })] : []),
    shape("path", { class: "curve", d }),
    shape("path", { class: "dots", d: marked.map((mark) => dot(x(mark.x), y(mark.y))).join("") }),
  ];
}

/** Each is drawn from its top, so that a gap in its stripes never shortens it. */
function bars(curve: Curve, x: Scale, y: Scale, width: number, shift: number): SVGElement[] {
  const drawn = curve.marks.filter(({ isDrawn }) => isDrawn);
  const d = drawn.map((mark) => `M${x(mark.x) + shift} ${y(mark.y)}V${y(0)}`).join("");
  return ["bars wash", "bars"].map((kind) =>
    shape("path", { class: kind, d, "stroke-width": width }),
  );
}

/** An upright stroke over the interval of each estimate. */
function whiskers({ marks }: Curve, x: Scale, y: Scale, shift: number): SVGElement[] {
  const strokes = marks.map(({ x: at, interval }) => {
    if (!interval) return "";
    const [middle, low, high] = [x(at) + shift, y(interval[0]), y(interval[1])];
    const caps = marks.length > MOST_DOTS ? "" : `m-3 0h6M${middle - 3} ${low}h6`;
    return `M${middle} ${low}V${high}${caps}`;
  });
  const d = strokes.join("");
  return d ? [shape("path", { class: "whiskers", d })] : [];
}

export function draw(plot: Plot, width: number, height: number): Drawing {
  const xs = plot.places;
  const [first = 0, last = 0] = [xs[0], xs.at(-1)];
  const gap = xs.reduce(
    (least, at, index) => Math.min(least, at - (xs[index - 1] ?? -Infinity)),
    last - first || 1,
  );
  const margin = Math.max(
    gap * (plot.hasBars ? 0.6 : 0.3),
    (last - first) / 100,
    Math.abs(last) * 1e-12,
  );
  const [low, high] = [first - margin, last + margin];
  const heights = plot.curves
    .flatMap(({ marks }) =>
      marks.flatMap(({ y, interval }) => [y, interval?.[0] ?? y, interval?.[1] ?? y]),
    )
    .filter(Number.isFinite);
  const bottom = 1.04 * heights.reduce((least, at) => Math.min(least, at), 0);
  const top = 1.04 * heights.reduce((most, at) => Math.max(most, at), 0) || (bottom ? 0 : 1);

  const [factor, unit] = plot.isChance ? [100, "%"] : [1, ""];
  const yMarks = marks(factor * bottom, factor * top, (height - TOP - BOTTOM) / 32).map(
    ({ value, label }) => ({
      value: value / factor,
      label: label + unit,
    }),
  );
  const left = widest(yMarks) + 14;
  const least = xs.every(Number.isInteger) ? 1 : gap * (1 - 1e-9);
  const labels = plot.labels?.map((label, value) => ({ value, label }));
  const labelWidth = widest(marks(low, high, 12, least));
  // The last label may stand at the very end of the axis.
  const right = labels ? RIGHT : Math.max(RIGHT, labelWidth / 2);
  const room = width - left - right;
  const own = [...(plot.fractions ?? [])]
    .slice(0, MOST_DOTS)
    .map(([value, label]) => ({ value, label }));
  const fitsOwn = own.length === xs.length && widest(own) + 6 < (room * gap) / (high - low);
  const isUpright = labels !== undefined && widest(labels) > room / (high - low);
  const depth = isUpright ? Math.min(widest(labels), UPRIGHT_SHARE * height) : 0;
  const floor = height - BOTTOM - depth;
  const xMarks = labels ?? (fitsOwn ? own : marks(low, high, room / (labelWidth + 18), least));
  const under = ({ value, label }: { value: number; label: string }) => {
    if (!isUpright) return shape("text", { x: x(value), y: floor + 17 }, label);
    const transform = `translate(${x(value) + 4} ${floor + 6}) rotate(-90)`;
    const letters = Math.floor((depth + 17) / CHARACTER_WIDTH);
    return shape("text", { transform, class: "beside" }, shortened(label, letters));
  };
  const x = scale(low, high, left, width - right);
  const y = scale(bottom, top, floor, TOP);

  const count = plot.curves.length;
  const barWidth = Math.max(1, Math.min((0.86 * room * gap) / (high - low) / count, 120));
  const shiftOf = (index: number) => (plot.hasBars ? barWidth * (index - (count - 1) / 2) : 0);
  const cursor = shape("g", {});
  const picture = shape(
    "svg",
    { width, height, "aria-hidden": "true" },
    shape("path", {
      class: "rules",
      d: yMarks.map(({ value }) => `M${left} ${Math.round(y(value)) + 0.5}h${room}`).join(""),
    }),
    ...yMarks.map(({ value, label }) =>
      shape("text", { x: left - 8, y: y(value) + 4, class: "beside" }, label),
    ),
    ...xMarks.map(under),
    shape("text", { x: left + room / 2, y: height - 5 }, plot.xTitle),
    ...plot.curves.map((curve, index) => {
      const parts = plot.hasBars
        ? bars(curve, x, y, barWidth, shiftOf(index))
        : line(curve, x, y, count === 1);
      return shape(
        "g",
        { style: seriesStyle(curve.series) },
        ...parts,
        ...whiskers(curve, x, y, shiftOf(index)),
      );
    }),
    cursor,
  );

  const point = (at: number | undefined) => {
    cursor.replaceChildren();
    if (at === undefined) return;
    cursor.append(shape("path", { class: "cursor", d: `M${x(at)} ${TOP}V${floor}` }));
    plot.curves.forEach((curve, index) => {
      const value = markAt(curve, at)?.y;
      if (value === undefined) return;
      cursor.append(
        shape("circle", {
          cx: x(at) + shiftOf(index),
          cy: y(value),
          r: 5.5,
          style: seriesStyle(curve.series),
        }),
      );
    });
  };
  return { picture, x, point };
}
