// What to draw for tables: the engine's curves along an axis of totals, or labelled bars.

import { chanceAt, hasTotals, isLabelled } from "../engine/chances";
import type { Tables } from "../engine/model";
import type { View } from "../state/state";
import { grouped } from "./format";
import { type Curve, MOST_CURVES, notDrawn, type Plot, placesOf } from "./plots";
import { VIEW_NAMES } from "./rows";

/** More bars than this leave no room for their labels. */
const MOST_LABELS = 16;
/** Up to so many totals, one roll and several rolls are drawn as bars. */
const MOST_BARS = { alone: 150, together: 5 };

const AVERAGED = "A roll that is listed in ranges is drawn by the average chance in each range.";
const FIELD = /(?<=^|, )([\p{L}\d_]+): /gu;

/** The fields of records that all have the same ones. They name the axis, and not each bar. */
function sharedFields(labels: string[]): string | undefined {
  const fieldsOf = (label: string) =>
    label.search(FIELD) === 0 ? [...label.matchAll(FIELD)].map(([, name]) => name).join(", ") : "";
  const [fields, ...others] = new Set(labels.map(fieldsOf));
  return others.length ? undefined : fields || undefined;
}

function plotOfLabels({ series: all, count }: Tables, wanted: View): Plot {
  const shown = all.slice(0, MOST_CURVES);
  // Running chances can stand side by side only if they run along the same outcomes.
  const [order, ...otherOrders] = new Set(
    shown.filter((one) => !one.isFigure).map((one) => one.order && one.names.join("\n")),
  );
  const view = order && !otherOrders.length ? wanted : "exactly";
  const tables = shown.map(({ names }) => new Map(names.map((name, row) => [name, row])));
  const peaks = new Map<string, number>();
  if (shown.some((one) => one.isYesOrNo)) peaks.set("no", 0).set("yes", 0);
  for (const one of shown) {
    one.names.forEach((name, row) => {
      peaks.set(name, Math.max(peaks.get(name) ?? 0, chanceAt(one, row, "exactly").value));
    });
  }
  const likeliest = new Map([...peaks].sort((a, b) => b[1] - a[1]).slice(0, MOST_LABELS));
  const labels = [...peaks.keys()].filter((name) => likeliest.has(name));
  const curves = shown.flatMap((one, series): Curve[] => {
    if (one.isFigure) return [];
    const marks = labels.map((name, x) => {
      const place = view === "exactly" ? name : `${VIEW_NAMES[view]} ${name}`;
      const { value, text, interval } = chanceAt(one, tables[series]?.get(name) ?? -1, view);
      return { x, y: value, isDrawn: true, place, text, interval };
    });
    return [{ label: one.label, line: one.line, series, marks, corners: [] }];
  });
  const fields = sharedFields(labels);
  const rest = `Only the likeliest ${labels.length} of ${peaks.size} outcomes are drawn.`;
  return {
    title:
      view === "exactly"
        ? "Chance of each outcome"
        : `Chance of ${VIEW_NAMES[view].toLowerCase()} each outcome`,
    xTitle: fields ?? "outcome",
    isChance: true,
    hasBars: true,
    curves,
    places: placesOf(curves),
    labels: fields ? labels.map((label) => label.replace(FIELD, "")) : labels,
    remarks: [
      ...(view === "exactly" ? [] : [`They are ${shown.find((one) => one.order)?.order}.`]),
      ...(peaks.size > labels.length ? [rest] : []),
      ...notDrawn(count - shown.length),
    ],
  };
}

export function plotOfTables(tables: Tables, view: View): Plot {
  const { series: all, count, chart } = tables;
  const labelled = all.filter(isLabelled).length;
  if (!chart || !all.some(hasTotals)) return plotOfLabels(tables, view);
  const drawn = chart.curves[view].filter(({ output }) => output < all.length);
  const curves = drawn.map(
    ({ output, corners, marks }): Curve => ({
      label: all[output]?.label ?? "",
      line: all[output]?.line,
      series: output,
      corners,
      marks: marks.map(([x, y, isDrawn, totals, text, interval]) => {
        return { x, y, isDrawn, place: `${VIEW_NAMES[view]} ${grouped(totals)}`, text, interval };
      }),
    }),
  );
  const places = placesOf(curves);
  const width = chart.bin_width?.toLocaleString("en", { maximumSignificantDigits: 15 });
  const titles = {
    exactly: width ? `Chance of each range of ${width}` : "Chance of each total",
    "at-least": "Chance of at least each total",
    "at-most": "Chance of at most each total",
  };
  // Fractions have no next total at which a line could come down to 0.
  const hasFractions =
    all.every(({ isBinned }) => !isBinned) && !width && !places.every(Number.isInteger);
  const totals = drawn.flatMap(({ marks }) => marks.map(([x, , , name]) => [x, name] as const));
  const isMixed = !width && all.some(({ isBinned }) => isBinned);
  const isFew = places.length <= (curves.length === 1 ? MOST_BARS.alone : MOST_BARS.together);
  return {
    title: titles[view],
    xTitle: chart.origin === "0" ? "total" : `total, counted from ${grouped(chart.origin)}`,
    isChance: true,
    hasBars: view === "exactly" && (hasFractions || isFew),
    curves,
    places,
    fractions: hasFractions ? new Map(totals) : undefined,
    remarks: [
      ...(labelled ? ["Rolls with yes/no or named outcomes are in the tables only."] : []),
      ...(view === "exactly" && isMixed ? [AVERAGED] : []),
      ...notDrawn(count - all.filter((one) => !hasTotals(one)).length - curves.length),
    ],
  };
}
