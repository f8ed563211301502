import { expect, test } from "./page";

test("opens on a working example, and answers as keys are typed", async ({ app, page }) => {
  await expect(app.statistic("Mean")).toHaveText(["12.24", "10.50", "13.00"]);
  await app.editor.fill("");
  await expect(app.results).toHaveAttribute("data-state", "empty");
  await app.editor.pressSequentially("2d6+3");
  await expect(app.summary).toContainText("roll 2d6, add 3");
  await expect(app.statistic("Mean")).toHaveText(["10.00"]);
  await expect(app.statistic("Deviation")).toHaveText(["2.42"]);
  await expect(app.statistic("Mode")).toHaveText(["10"]);
  await expect(app.row("10")).toHaveText(["16.67%"]);
  await expect(page.locator(".token-dice")).toHaveText("2d6");
  await expect(page.locator("#announcer")).toContainText("roll 2d6, add 3, mean 10.00");
  await page.keyboard.press("Enter");
  await page.keyboard.type("d4");
  await expect(app.statistic("Mean")).toHaveText(["10.00", "2.50"]);
});

test("shows the three views, fractions and the chance of at least a total", async ({
  app,
  page,
}) => {
  await app.ask("2d6");
  await page.getByLabel("Fractions").check();
  await expect(app.row("4")).toHaveText(["8.33%", "3/36 = 1/12"]);
  await app.choose("At least");
  await expect(app.row("4")).toHaveText(["91.67%", "33/36 = 11/12"]);
  await expect(app.row("2")).toHaveText(["100%", "36/36 = 1"]);
  await app.choose("At most");
  await expect(app.row("4")).toHaveText(["16.67%", "6/36 = 1/6"]);
  await app.atLeast.fill("7");
  await expect(app.statistic("At least 7")).toHaveText(["58.33% 7/12"]);
  await app.atLeast.fill("seven");
  await expect(app.summary).toContainText("That chance could not be found");
});

test("claims no more than is known", async ({ app }) => {
  await app.ask("10/d6!");
  await expect(app.statistic("Range")).toHaveText(["unknown (≥ 0) to 10"], { timeout: 30_000 });
  await app.choose("AnyDice");
  await app.ask('output [explode d6] named "burst"');
  await expect(app.summary).toContainText("burst (cut short)");
  await expect(app.results).toContainText("Cut short by a depth setting");
});

test("counts the unlisted totals of an endless roll on the right side", async ({ app, page }) => {
  await page.getByLabel("Fractions").check();
  await app.choose("At least");
  await app.ask("d6!");
  await expect(app.row("7")).toHaveText([/^16.67%$/, /\//]);
  await expect(app.row("1").first()).toHaveText("100%");
  await expect(app.statistic("Range")).toHaveText(["1 to ∞"]);
  await app.choose("At most");
  await app.ask("0-d6!");
  await expect(app.row("-7").first()).toHaveText("16.67%");
  await expect(app.row("-1").first()).toHaveText("100%");
});

test("never rounds the possible to 0 or the doubtful to 100%", async ({ app, page }) => {
  await app.ask("1000d6");
  await page.getByRole("button", { name: "First rows" }).click();
  await expect(app.row("1000")).toHaveText(["7.1e-777%"]);
  await app.choose("At least");
  await page.getByRole("button", { name: "First rows" }).click();
  await expect(app.row("1000")).toHaveText(["100%"]);
  await expect(app.row("1001")).toHaveText([/^(≈100|>99.99)%$/]);
});

test("answers huge rolls, and keeps every digit of huge totals", async ({ app }) => {
  await app.ask("50d1000000000");
  await expect(app.statistic("Mode")).toHaveText(["25,000,000,025"]);
  await app.atLeast.fill("25000000025");
  await expect(app.statistic("At least 25,000,000,025")).toHaveText(["50.00%"]);
  await app.ask("2d6 + 9000000000000000000");
  await expect(app.row("9,000,000,000,000,000,007")).toHaveText(["16.67%"]);
  await app.ask("d4/3");
  await expect(app.row("2/3")).toHaveText(["25.00%"]);
});

test("reads values off the chart by pointer and by keyboard", async ({ app, page }) => {
  await app.ask("2d6\nd11+1");
  const chart = page.getByRole("img", { name: /^Chart/ });
  await chart.hover();
  await expect(page.locator(".readout")).toHaveText(/Exactly 7\s*2d6 16.67% d11\+1 9.09%/);
  await page.mouse.move(0, 0);
  await chart.press("Home");
  await chart.press("ArrowRight");
  await expect(page.locator(".readout")).toContainText(/Exactly 3\s*2d6 5.56%/);
  await expect(app.statistic("Tie")).toHaveText(["9.09%"]);
});

test("underlines an error in place, and marks the old result as out of date", async ({
  app,
  page,
}) => {
  await app.editor.fill("# a comment\n3d6 [é🎲]\n2d6 [🎲] + sqrt(4)");
  await expect(app.problem).toContainText("Line 3");
  await expect(page.locator(".fault")).toHaveText("sqrt");
  await expect(app.editor).toHaveAttribute("aria-invalid", "true");
  await expect(app.results).toHaveAttribute("data-state", "stale");
  await expect(app.results).toContainText("out of date");
  await app.editor.fill("2d6 +");
  await expect(page.locator(".fault")).toHaveText("+");
  await app.ask("2d6 + 1");
  await expect(app.problem).toBeHidden();
  await expect(page.locator(".fault")).toHaveCount(0);
});

test("has a control for the dialect", async ({ app, page }) => {
  await app.ask("5d10>7");
  await expect(app.statistic("Mean")).toHaveText(["1.50"]);
  await expect(app.summary.locator(".remark").first()).toContainText("Roll20");
  await page.getByLabel("Dialect").selectOption("roll20");
  await expect(app.statistic("Mean")).toHaveText(["2.00"]);
});

test("has a control for each parameter, and charts a sweep", async ({ app, page }) => {
  await app.editor.fill("d20 + @bonus");
  await expect(app.problem).toContainText("bonus");
  const bonus = app.parameter("bonus");
  await bonus.fill("3");
  await expect(app.statistic("Mean")).toHaveText(["13.50"]);
  await bonus.fill("5..1");
  await expect(bonus).toHaveAttribute("aria-invalid", "true");
  await bonus.fill("1..5");
  await expect(page.getByRole("img", { name: /Mean, by bonus/ })).toBeVisible();
  await expect(app.row("4")).toHaveText(["14.50"]);
  await app.ask("d20 + @bonus >= 15");
  await expect(app.row("4")).toHaveText(["50.00%"]);
  await app.ask("d20 + @bonus");
  await app.atLeast.fill("20");
  await expect(app.row("4")).toHaveText(["25.00%"]);
  expect(await app.download("CSV")).toContain("d20 + @bonus,4,0.25,true");
});

test("switches to AnyDice when a program is pasted, and offers to when one is typed", async ({
  app,
  page,
  context,
}) => {
  await app.editor.fill("");
  await app.editor.pressSequentially("output 2d4");
  await page.getByRole("button", { name: "Run it as an AnyDice program" }).click();
  await expect(app.statistic("Mean")).toHaveText(["5.00"]);

  await app.choose("Notation");
  await app.ask("2d6 # damage output");
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() =>
    navigator.clipboard.writeText("output [highest 3 of 4d6]\r\noutput 3d6"),
  );
  await app.editor.press("ControlOrMeta+a");
  await app.editor.press("ControlOrMeta+v");
  await expect(page.getByRole("radio", { name: "AnyDice" })).toBeChecked();
  await app.answered();
  await app.atLeast.fill("15");
  await expect(app.statistic("At least 15")).toHaveText(["23.15%", "9.26%"]);
});

test("downloads CSV and SVG", async ({ app }) => {
  await app.ask("d4");
  expect(await app.download("CSV")).toContain("label,total,p,exact\nd4,1,0.25,true\n");
  await app.choose("At least");
  expect(await app.download("SVG")).toMatch(/<svg.*at least/s);
});

test("every example works, and none speaks of the command line", async ({ app, page }) => {
  const menu = page.getByLabel("Examples");
  for (const name of await menu.locator("optgroup option").allTextContents()) {
    await menu.selectOption(name);
    await app.answered();
    await expect(page.locator("#tables tbody tr, #summary dd").first(), name).toBeVisible();
    expect(await app.text()).not.toMatch(/--[a-z]/);
  }
});
