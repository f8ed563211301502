import { expect, test } from "./page";

test("colours a file as the engine reads it", async ({ app, page }) => {
  await app.editor.fill(
    '# Würfel 🎲\nset AC = 15\ndef hit(b) =\n  if 2d20kh1 + b >= @AC then "é" else 0 # why\n"Axe": hit(2)',
  );
  await expect(page.locator(".token-comment")).toHaveText(["# Würfel 🎲", "# why"]);
  await expect(page.locator(".token-keyword")).toHaveText(["set", "def", "if", "then", "else"]);
  await expect(page.locator(".token-parameter")).toHaveText(["AC", "@AC"]);
  await expect(page.locator(".token-function")).toHaveText(["hit", "hit"]);
  await expect(page.locator(".token-modifier")).toHaveText(["kh1"]);
  await expect(page.locator(".token-text")).toHaveText(['"é"', /^"Axe"/]);
  await app.choose("AnyDice");
  await app.editor.fill('\\ two\nlines \\ output [explode d6] named "x"');
  await expect(page.locator(".token-comment")).toHaveText(["\\ two", "lines \\"]);
  await expect(page.locator(".token-keyword")).toHaveText(["output", "named"]);
});

test("completes functions and defs, but not dice or comments", async ({ app, page }) => {
  const options = page.locator(".cm-tooltip-autocomplete li");
  await app.editor.fill("def hit(bonus) = d20 + bonus\n1 + ");
  await page.keyboard.type("hi");
  await expect(options).toHaveText(["hit(bonus)", /^highest\(pool, n\)/]);
  await options.last().click();
  await page.keyboard.type("2d6) # hi");
  await page.keyboard.press("Enter");
  await page.keyboard.type("4d6dl");
  await page.keyboard.press("Enter");
  await app.expectText("def hit(bonus) = d20 + bonus\n1 + highest(2d6) # hi\n4d6dl\n");
  await expect(options).toHaveCount(0);
});

test("at a person's speed, Enter takes only a completion that was picked", async ({
  app,
  page,
}) => {
  const type = (text: string) => page.keyboard.type(text, { delay: 150 });
  const offers = page.locator(".cm-tooltip-autocomplete li");
  await app.editor.fill("");
  await type("4d6 drop lowest");
  await expect(offers).toHaveText([/^lowest/]);
  await type("\n3d6\nto");
  await expect(offers).toHaveText([/^total\(pool\)/]);
  // The list ignores keys for its first moments.
  await page.waitForTimeout(150);
  await page.keyboard.press("ArrowDown", { delay: 150 });
  await type("\n2d6)\nsa");
  await expect(offers).toHaveText([/^same\(p, q\)/]);
  await page.waitForTimeout(150);
  await page.keyboard.press("Tab");
  await app.expectText("4d6 drop lowest\n3d6\ntotal(2d6)\nsame(");
  await expect(page.locator(".token-function")).toContainText(["total", "same"]);
});

test("an error that may mean several things has a button for each", async ({ app }) => {
  await app.editor.fill("# 🎲\nset x = 2,500\nd4 + @x");
  const proposals = app.problem.locator(".primary");
  await expect(proposals).toHaveText([/with 2500$/, /with 2, 500$/]);
  await proposals.last().click();
  await expect(app.row("500")).toHaveText(["502.50"]);
  await app.press("Undo");
  await proposals.first().click();
  await expect(app.statistic("Mean")).toHaveText(["2502.50"]);
});

test("one click makes a proposed edit, and Undo takes it back", async ({ app, page }) => {
  await app.editor.fill("# 🎲\nd6\n4d6 [é🎲] + 4d6 drop lowest");
  await app.problem.getByRole("button", { name: /^Replace.*dl1/ }).click();
  await app.expectText("# 🎲\nd6\n4d6 [é🎲] + 4d6dl1");
  await expect(app.statistic("Mean")).toHaveText(["3.50", "26.24"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await app.expectText("# 🎲\nd6\n4d6 [é🎲] + 4d6 drop lowest");
});

test("a program that holds # is recognised", async ({ app, page }) => {
  for (const program of [
    "S: {1,2} N: #S output Nd4",
    "\\ # of dice \\ output 2d4",
    'X: 1 \\ #1 \\\noutput 2d4 named "#2"',
  ]) {
    await app.choose("Notation");
    await app.editor.fill(program);
    await page.getByRole("button", { name: "Run it as an AnyDice program" }).click();
    await expect(app.statistic("Mean")).toHaveText(["5.00"]);
  }
});

test("answers a game's file, whose boxes override its set lines", async ({ app, page }) => {
  const file = 'set AC = 11\ndef hit(b) =\n  d20 + b >= @AC\n"Axe": 10 * hit(0)\n"Bow": 4 * hit(5)';
  await app.ask(file);
  await expect(app.statistic("Mean")).toHaveText(["5.00", "3.00"]);
  await expect(app.summary.getByRole("heading").first()).toHaveText("Axe");
  await app.parameter("AC").fill("16..17");
  await expect(app.row("16")).toHaveText(["2.50", "2.00"]);
  await app.editor.fill(`# 🎲\n${file.replace("d20 +", "2d20 drop lowest +")}`);
  await expect(page.locator(".fault")).toHaveText("drop lowest");
  await app.problem.getByRole("button", { name: /^Replace/ }).click();
  await expect(app.editor).toContainText("2d20dl1 + b");
  await app.answered();
});

test("a new line keeps the indent, and a blank one drops it", async ({ app, page }) => {
  await app.editor.fill("def f =");
  await page.keyboard.type("\n  d4 +\n1\n\nf");
  await app.expectText("def f =\n  d4 +\n  1\n\nf");
  await expect(app.statistic("Mean")).toHaveText(["3.50"]);
});

test("completes parameters, fields and the names of the item at hand", async ({ app, page }) => {
  const options = page.locator(".cm-tooltip-autocomplete li");
  const text = "set armour = 2\ndef red = d{(hits: 1, crits: @luck), 0}\nlet shield = d4; shield\n";
  for (const [typed, offers] of [
    ["d6 + @", ["@armour", "@luck"]],
    ["d6 + @a", ["@armour"]],
    ["red.", ["hits", "crits"]],
    ["repeat(2, red).c", ["crits"]],
    ["let shot = red; sh", ["shot"]],
    ["def fire(range, dice shells) =\n  sh", ["shells"]],
  ] as const) {
    await app.editor.fill(text + typed.slice(0, -1));
    await page.keyboard.type(typed.slice(-1));
    await expect(options, typed).toHaveText([...offers]);
  }
  await options.click();
  await expect(app.editor).toContainText("=  shells");
});

test("an edit of spaces alone says so", async ({ app }) => {
  await app.editor.fill("3d6>=10");
  await app.press("Put spaces around >=");
  await expect(app.statistic("Chance")).toHaveText(["62.50%"]);
});

test("the threshold is a total, written as the page writes it", async ({ app }) => {
  await app.ask("d20000");
  await app.atLeast.fill("15,001");
  await expect(app.statistic("At least 15,001")).toHaveText(["25.00%"]);
  for (const wrong of ["50%", "1,5"]) {
    await app.atLeast.fill(wrong);
    await expect(app.atLeast).toHaveAttribute("aria-invalid", "true");
    await expect(app.summary.locator(".asked")).toHaveCount(0);
  }
});

test("a drop-down parameter is a menu", async ({ app, page }) => {
  await app.ask("def throw = ?{Mode|Plain,1d20|Lucky, very,2d20kh1}\nthrow");
  const menu = page.getByRole("combobox", { name: "@Mode" });
  await expect(menu.locator("option")).toHaveText(["Plain", "Lucky, very", "Compare all"]);
  await expect(app.statistic("Mean")).toHaveText(["10.50"]);
  await menu.selectOption({ label: "Lucky, very" });
  await expect(app.statistic("Mean")).toHaveText(["13.83"]);
  await menu.selectOption({ label: "Compare all" });
  await expect(page.locator(".sweep td")).toHaveText(["10.50", "13.83"]);
});

test("the note on Roll20 has a button that switches", async ({ app, page }) => {
  await app.ask("5d10>7");
  await app.press("Read it as Roll20 does");
  await expect(page.getByLabel("Dialect")).toHaveValue("roll20");
  await expect(app.statistic("Mean")).toHaveText(["2.00"]);
});

test("each series is tied to its line", async ({ app, page }) => {
  await app.ask('# 🎲\nd6\n\n"Axe":\n  d12');
  const tied = page.locator(".series-line");
  await expect(tied).toHaveText(["d6", '"Axe":']);
  const colours = (selector: string) =>
    page
      .locator(selector)
      .evaluateAll((all) => all.map((it) => getComputedStyle(it).getPropertyValue("--series")));
  expect(await colours(".series-line")).toEqual(await colours(".legend .swatch"));
  await app.press("Line 2");
  await page.keyboard.type("2");
  await expect(app.statistic("Mean")).toHaveText(["7.00", "6.50"]);
});
