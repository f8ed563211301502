// No figure on the screen or in a file may mislead, and the three must agree.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test } from "./page";

const ATTACK = "if d20+7 >= 15 then 2d6+4 else 0";

const RISK = readFileSync(new URL("../../examples/risk.dice", import.meta.url), "utf8")
  .replace("attackers = 10", "attackers = 2..5")
  .replace("defenders = 10", "defenders = 2");

const curves = (page: Page) =>
  page.locator("#chart .curve").evaluateAll((all) => all.map((path) => path.getAttribute("d")));

const savedCurves = (svg: string, count: number) =>
  [...svg.matchAll(/class="curve" d="([^"]+)"/g)].slice(0, count).map(([, d]) => d ?? "");

/** The heights of a path's points, from 0 at its lowest to 1 at its highest. */
function heights(d: string | null | undefined) {
  const ys = [...(d ?? "").matchAll(/[ML][\d.]+ ([\d.]+)/g)].map(([, y]) => Number(y));
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  return ys.map((y) => (bottom - y) / (bottom - top));
}

/** The stretches of a path that are neither level nor upright. */
function slopes(d: string | null | undefined) {
  const corners = (d ?? "")
    .slice(1)
    .split("L")
    .map((corner) => corner.split(" "));
  expect(corners.length).toBeGreaterThan(10);
  return corners.slice(1).filter(([x, y], at) => x !== corners[at]?.[0] && y !== corners[at]?.[1]);
}

function records(csv: string) {
  const [names = [], ...lines] = csv
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
}

async function readAt(page: Page, steps: number) {
  const chart = page.getByRole("img", { name: /^Chart/ });
  await chart.press("Home");
  for (let step = 0; step < steps; step++) await chart.press("ArrowRight");
  return page.locator(".readout");
}

test("the table, the chart, the CSV and the SVG agree in every view", async ({ app, page }) => {
  await app.ask(`${ATTACK}\nd4+1`);
  for (const [view, column, atThree, atSix] of [
    ["Exactly", "p", "0%", "1.81%"],
    ["At least", "p_at_least", "65.00%", "65.00%"],
    ["At most", "p_at_most", "35.00%", "36.81%"],
  ] as const) {
    await app.choose(view);
    await expect(app.row("6")).toHaveText([atSix]);
    const line = records(await app.download("CSV")).find(({ total }) => total === "6");
    expect(`${(100 * Number(line?.[column])).toFixed(2)}%`).toBe(atSix);
    const readout = await readAt(page, 2);
    await expect(readout).toContainText(`${view} 3if d20+7 >= 15 then 2d6+4 e… ${atThree}`);

    const [shown] = await curves(page);
    const [saved] = savedCurves(await app.download("SVG"), 1);
    expect(heights(saved)).toEqual(heights(shown).map((height) => expect.closeTo(height, 2)));
    for (const d of [shown, saved]) {
      if (view === "Exactly") expect(heights(d).slice(0, 3)).toEqual([1, 0, 0]);
      else expect(slopes(d)).toEqual([]);
    }
  }
});

test("series differ by dashes, and the readout is clear of the chart", async ({ app, page }) => {
  await app.ask("2d6\nd12\n3d4");
  const dashes = await page
    .locator("#chart .curve")
    .evaluateAll((all) => all.map((path) => getComputedStyle(path).strokeDasharray));
  expect(new Set(dashes).size).toBe(3);
  const readout = await (await readAt(page, 4)).boundingBox();
  const plot = await page.locator(".plot").boundingBox();
  expect(readout?.y).toBeGreaterThanOrEqual((plot?.y ?? NaN) + (plot?.height ?? NaN));
});

test("a sweep shows means as means, and each note once", async ({ app, page }) => {
  await app.editor.fill("(@n)d10>=8");
  await app.parameter("n").fill("1..10");
  await expect(app.row("10")).toHaveText(["3.00"]);
  await expect(page.locator("#chart-title")).toHaveText("Mean, by n");
  await app.ask("(@n)d10>7");
  await expect(app.summary.locator(".remark")).toHaveText([
    /^With n = 1: .* total/,
    /^With n = 2: .* count/,
  ]);
});

test("the CSV names the threshold and the fixed parameters", async ({ app }) => {
  await app.editor.fill("d4 + @a + @b");
  await app.parameter("a").fill("1");
  await app.parameter("b").fill("-2");
  await app.answered();
  await app.atLeast.fill("3");
  await expect(app.statistic("At least 3")).toHaveText([/^25.00%/]);
  expect(await app.download("CSV")).toContain(
    "label,total,p,exact,threshold,p_threshold,a_parameter,b_parameter\nd4 + @a + @b,0,0.25,true,3,0.25,1,-2\n",
  );
  await app.parameter("a").fill("1..2");
  await app.ask("d4 + @a + @b\nd4 + @a >= 4");
  await expect(app.row("2")).toHaveText(["50.00%", "75.00%"]);
  const lines = records(await app.download("CSV")).filter(({ a }) => a === "2");
  expect(lines).toMatchObject([
    { p: "0.5", threshold: "3", b_parameter: "-2" },
    { p: "0.75", threshold: "" },
  ]);
});

test("a program's CSV has its running chances and the threshold", async ({ app }) => {
  await app.choose("AnyDice");
  await app.ask("output 2 * d4");
  await app.choose("At most");
  await app.atLeast.fill("3");
  const [, four] = records(await app.download("CSV"));
  expect(four).toMatchObject({ total: "4", p_at_most: "0.5", threshold: "3", p_threshold: "0.75" });
});

test("a sweep's CSV has its means beside its named outcomes", async ({ app }) => {
  await app.ask(RISK);
  const lines = records(await app.download("CSV"));
  expect(lines).toHaveLength(4 + 2 * 4);
  const [lost, wins] = lines.filter(({ attackers }) => attackers === "2");
  expect(Number(lost?.mean)).toBeCloseTo((2 * 295 + 420) / 1296, 12);
  expect(wins).toMatchObject({ label: "Who wins", outcome: "attacker" });
  expect(Number(wins?.p)).toBeCloseTo(295 / 1296 + (420 / 1296) * (15 / 36), 12);

  await app.atLeast.fill("2");
  await expect(app.row("2")).toHaveText(["22.76%", "36.27%", "63.73%"]);
  const [both] = records(await app.download("CSV"));
  expect([Number(both?.p), both?.threshold]).toEqual([expect.closeTo(295 / 1296, 12), "2"]);
});

test("a chance and a mean share no axis, mark or head-to-head", async ({ app, page }) => {
  await app.ask("set n = 1..2\nd4 + @n\nd20 > @n\nd2 / 4\nd4 > @n");
  await expect(app.row("2")).toHaveText(["4.50", "90.00%", "0.38", "50.00%"]);
  await expect(app.row("2").locator("mark")).toHaveText(["4.50", "90.00%"]);
  await expect(page.locator(".sweep .hint").last()).toContainText("by n (exact).");
  await expect(page.locator("#chart-title, #second-chart-title")).toHaveText([
    "Mean, by n",
    "Chance, by n",
  ]);
  await expect(page.locator("#chart .legend bdi")).toHaveText(["d4 + @n", "d2 / 4"]);
  await expect(page.locator("#second-chart .legend bdi")).toHaveText(["d20 > @n", "d4 > @n"]);
  await expect(page.locator("#second-chart .beside").first()).toHaveText("0%");
  expect(await app.download("SVG")).toMatch(/>Mean, by n<.*>Chance, by n</s);

  await app.ask("set n = 1..2\nd4 + @n\nd20 > @n");
  await expect(app.row("2")).toHaveText(["4.50", "90.00%"]);
  await expect(page.locator("mark")).toHaveCount(0);
  await app.ask("d4\nd20 > 5");
  await expect(app.statistic("Chance")).toHaveText(["75.00%"]);
  await expect(page.locator(".duel")).toHaveCount(0);
  await expect(page.locator("#second-chart-card")).toBeHidden();
});

test("a row marks nothing if its highest is in a column that is left out", async ({ app }) => {
  const rolls = Array.from({ length: 24 }, (_, roll) => `${roll} + @n`);
  await app.ask(["set n = 1..2", ...rolls, "20 * @n"].join("\n"));
  await expect(app.row("1").locator("mark")).toHaveText(["24.00"]);
  await expect(app.row("2").locator("mark")).toHaveCount(0);
});

test("a sweep is announced roll by roll", async ({ app, page }) => {
  await app.ask('set n = 1..2\n"Axe": d12 + @n\n"Bow": d4 + @n');
  const [axe, bow] = ["7.50 at n = 1, 8.50 at n = 2", "3.50 at n = 1, 4.50 at n = 2"];
  await expect(page.locator("#peek")).toHaveText("Axe: 7.50 at n = 1 · Bow: 3.50 at n = 1");
  await expect(page.locator("#announcer")).toHaveText(RegExp(`^Axe,.* ${axe}. Bow,.* ${bow}.$`));
});

test("tied modes, halves and long fractions are whole", async ({ app, page }) => {
  await app.ask("3d6\nd20\n2*d2\nd1000000000000");
  await expect(app.statistic("Mode")).toHaveText([
    "10 or 11",
    "1 to 20",
    "2 or 4",
    "1 to 1,000,000,000,000",
  ]);
  await expect(app.statistic("Mean").last()).toHaveText("500,000,000,000.50");
  await app.ask("3d6!");
  await page.getByLabel("Fractions").check();
  await expect(app.row("3")).toHaveText(["0.46%", "1/216"]);
  await expect(page.locator("#tables .hint")).toContainText(/whole table runs from 3 to \d{3};/);
});

test("a yes/no roll says yes and no, and has no threshold", async ({ app, page }) => {
  await app.atLeast.fill("15");
  await app.choose("At least");
  await app.ask("d20+5 >= 15\nd20+5 >= 2");
  await expect(app.statistic("Chance")).toHaveText(["55.00%", "100%"]);
  await expect(app.row("no")).toHaveText(["45.00%"]);
  await expect(page.locator("#chart text", { hasText: /^(no|yes)$/ })).toHaveText(["no", "yes"]);
  await expect(app.atLeast).toBeHidden();
  await app.ask("d20+5 >= 15\nd20");
  await expect(app.summary.locator(".asked dd")).toHaveText(["30.00%"]);
  await app.editor.fill("d20 + @n >= 3");
  await app.parameter("n").fill("1..2");
  await expect(app.row("2")).toHaveText(["100%"]);
});

test("counts every series that is not drawn", async ({ app, page }) => {
  await app.choose("AnyDice");
  await app.ask("loop N over {1..300} { output d2 + N }");
  await expect(page.locator("#chart")).toContainText("276 more are not drawn");
});

test("text and records are labelled bars, with no totals to add up", async ({ app, page }) => {
  await app.ask('if d4 == 1 then "hit" else "miss"');
  await expect(app.row("miss")).toHaveText(["75.00%"]);
  await expect(await readAt(page, 0)).toHaveText(/^hit.* 25.00% $/);
  await expect(app.statistic("Mean")).toHaveCount(0);
  await app.choose("At least");
  await page.setViewportSize({ width: 380, height: 800 });
  await app.ask("(a: d2, b: d3)");
  await expect(page.locator("#chart text", { hasText: /^(2, 3|a, b)$/ })).toHaveCount(2);
  await app.ask("(a: d2, b: 2, c: d2)\nd4");
  await expect(app.row("a: 1, b: 2, c: 2")).toHaveText(["25.00%"]);
  await app.atLeast.fill("4");
  await expect(app.statistic("At least 4")).toHaveText(["25.00%"]);
  await expect(app.row("2")).toHaveText(["75.00%"]);
  await expect(page.locator("#chart")).toContainText("in the tables only");
  await app.editor.fill('if d4 <= @n then "hit" else 0');
  await app.parameter("n").fill("0..2");
  await expect(app.row("0")).toHaveText(["100%", "0%"]);
  await expect(app.row("1")).toHaveText(["75.00%", "25.00%"]);
});
