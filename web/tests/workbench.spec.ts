// What a designer asks: searches, figures, lists, the long run and estimates.

import { type App, expect, test } from "./page";

/** Refused at once, as too large to solve. */
const TOO_LARGE = "d1000000000 * d1000000000 > 250000000000000000";

async function example(app: App, name: string) {
  await app.page.getByLabel("Examples").selectOption(name);
  await app.answered();
}

test("a search lists its candidates, and draws the picked one beside the wanted shape", async ({
  app,
  page,
}) => {
  await app.ask("set n = 2..9\nwhere @n != 5\nfind least distance(d(@n) > 1, d{0:1, 1:3})");
  const rows = page.locator("#candidates tbody tr");
  await expect(rows).toHaveCount(7);
  await expect(rows.first().locator("td")).toHaveText(["4", "0.0000"]);
  await expect(rows.first().getByRole("radio")).toBeChecked();
  await expect(app.summary.locator("h3")).toHaveText(["d(@n) > 1", "Wanted", /^distance/]);
  await expect(app.statistic("Chance")).toHaveText(["75.00%"]);

  await page.getByRole("radio", { name: "n = 2" }).check();
  await expect(app.parameter("n")).toHaveValue("2");
  await expect(app.statistic("Chance")).toHaveText(["50.00%"]);
  await expect(app.statistic("Value")).toHaveText(["0.25"]);
  await app.parameter("n").fill("5");
  await expect(app.statistic("Chance")).toHaveText(["80.00%"]);
  await expect(page.locator("#candidates :checked")).toHaveCount(0);

  const address = await app.address();
  await page.goto("about:blank");
  await app.open(address);
  await expect(app.statistic("Chance")).toHaveText(["80.00%"]);
  await app.press("Back to the ranges");
  await expect(app.parameter("n")).toHaveValue("");
  await expect(app.statistic("Chance")).toHaveText(["75.00%"]);
  await app.ask("d6");
  await expect(page.locator("#search")).toBeHidden();
});

test("a search of named outcomes has both shapes in one chart", async ({ app, page }) => {
  await example(app, "Find the dice that fit");
  await expect(page.locator("#candidates tbody tr")).toHaveCount(10);
  await expect(page.locator(".legend bdi")).toHaveText(["result", "Wanted"]);
  await expect(app.row("partial").last()).toHaveText("25.00%");
});

test("a search for equality draws its solution", async ({ app, page }) => {
  await app.ask("set p = 0.01..0.9\nfind prob(repeat(2, chance(@p)) == 2) == 0.25");
  await expect(page.locator("#drawn")).toContainText("p = 0.5");
  await expect(app.summary.locator("dd")).toHaveText(["25.00%"]);
});

test("a figure is one number, and in a sweep has a chart of its own", async ({ app, page }) => {
  await app.ask("mean(d6) / 3");
  await expect(app.statistic("Value")).toHaveText(["1.1667"]);
  await expect(page.locator("#chart-card")).toBeHidden();
  await page.getByLabel("Fractions").check();
  await expect(app.statistic("Value")).toHaveText(["1.1667 7/6"]);
  await page.getByLabel("Fractions").uncheck();
  await app.ask("mean(d6) / 3\nd4");
  await app.atLeast.fill("2");
  await expect(app.statistic("At least 2")).toHaveText(["75.00%"]);
  await app.atLeast.fill("");
  await app.ask("set n = 2..4\nwhere @n != 3\nd(@n)\nd(@n) > 1\nvariance(d(@n))");
  await expect(page.locator("tbody th")).toHaveText(["2", "4"]);
  await expect(app.row("4")).toHaveText(["2.50", "75.00%", "1.2500"]);
  await expect(page.locator("#third-chart-title")).toHaveText("Value, by n");
});

test("a sweep of which one combination is left is a table", async ({ app }) => {
  await app.ask("set n = 2..3\nwhere @n > 2\nd(@n)");
  await expect(app.summary.locator("h3")).toHaveText([/^d\(@n\).*n=3/]);
  await expect(app.statistic("Mean")).toHaveText(["2.00"]);
});

test("lists and the long run are tables of outcomes", async ({ app, page }) => {
  await example(app, "Turn order, as a list");
  await expect(app.row("[4, 2, 1]")).toHaveText(["9.38%"]);
  await example(app, "The long run");
  await expect(app.row("sun")).toHaveText(["50.00%"]);
  await expect(page.locator(".plot text", { hasText: "storm" })).toBeVisible();
});

test("text has running chances in its written order", async ({ app, page }) => {
  await app.ask('d{"miss":2, "hit":1, "crit":1}');
  await app.choose("At least");
  await expect(app.row("hit")).toHaveText(["50.00%"]);
  await expect(page.locator("#tables .hint")).toContainText("miss < hit < crit");
  await expect(page.locator("#chart-title")).toHaveText("Chance of at least each outcome");
  await expect(page.locator("#chart .remark")).toContainText("miss < hit < crit");
  await expect(page.locator("#announcer")).toContainText("At least hit 50.00%");
});

test("an estimate after Stop leaves no word of the stop", async ({ app, page }) => {
  await app.editor.fill(
    "def f(a, n) = if n == 0 then a else f(a * 7 + d1000, n - 1)\nf(0, 12) > 1000000000000",
  );
  await app.press("Stop");
  await expect(app.problem).toBeVisible();
  await app.press("Estimate by sampling");
  await expect(page.locator("#estimate")).toContainText("10,000 random plays");
  await expect(app.problem).toBeHidden();
});

test("past a limit, one button estimates, with intervals", async ({ app, page }) => {
  await app.editor.fill(TOO_LARGE);
  await app.press("Estimate by sampling");
  await app.answered();
  await expect(page.locator("#estimate")).toContainText("10,000 random plays");
  const interval = async () => {
    const text = await app.statistic("Chance").locator("small").textContent();
    const [low = 0, high = 0] = text?.match(/[\d.]+/g)?.map(Number) ?? [];
    return { middle: (low + high) / 2, width: high - low };
  };
  // The product of two uniform numbers passes x with the chance 1 - x + x ln x.
  const truth = 100 * (0.75 + 0.25 * Math.log(0.25));
  const { middle, width } = await interval();
  expect(width).toBeCloseTo(1.92, 1);
  expect(Math.abs(middle - truth)).toBeLessThan(width);
  await expect(page.locator(".whiskers")).toHaveCount(1);
  expect(await app.download("CSV")).toContain("p_low,p_high");

  await app.press("Ten times as many");
  await expect(page.locator("#estimate")).toContainText("100,000 random plays");
  await app.answered();
  expect((await interval()).width).toBeCloseTo(0.61, 1);

  await app.ask("set n = 1..2\nd4 + @n");
  await expect(app.row("2")).toHaveText([/^4\.\d+ 4\.\d+ to 4\.\d+$/]);
  await app.ask("2d6");
  await app.choose("At least");
  await app.atLeast.fill("7");
  await expect(app.statistic("At least 7")).toHaveText([/^5\d.* to 5\d/]);
  await expect(app.row("7")).toHaveText([/^5\d/, /^5\d.* to 5\d/]);
  await app.atLeast.fill("2");
  await expect(app.statistic("At least 2")).toHaveText([/^100% .* to 100%$/]);
  await app.press("Solve exactly");
  await expect(app.row("7")).toHaveText(["58.33%"]);
  await expect(page.locator("#estimate")).toBeHidden();
});

test("work that is refused as too slow can be given more time", async ({ app }) => {
  await app.editor.fill("d2000000 % d2000000");
  await expect(app.problem).toContainText("60 s");
  await app.press("Allow 10 minutes");
  await expect(app.problem).toContainText("600 s");
  await app.editor.fill("d2000000 % d2000000 + 1");
  await expect(app.problem).toContainText("60 s");
});
