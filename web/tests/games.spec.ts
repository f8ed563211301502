// What a whole game needs of the page: grids, axes and dice.

import { expect, test } from "./page";

test("a record of two fields is a grid with its sums", async ({ app, page }) => {
  await app.ask("let r = d4; (high: 1 + (r > 1), odd: 1 + r % 2)");
  await expect(page.locator(".shaded thead th")).toHaveText(["high", "odd", "1", "2", "any"]);
  await expect(app.row("1")).toHaveText(["", "25.00%", "25.00%"]);
  await expect(app.row("2")).toHaveText(["50.00%", "25.00%", "75.00%"]);
  await expect(app.row("any")).toHaveText(["50.00%", "50.00%", ""]);
});

test("either swept parameter can take the axis, and a link keeps it", async ({ app, page }) => {
  await app.ask('set n = 1..3\nset size = 4,6\n"Pool": (@n)d(@size)');
  await expect(app.parameter("size")).toHaveAttribute("placeholder", "4,6");
  await expect(page.locator(".legend bdi")).toHaveText(["size = 4", "size = 6"]);
  await page.getByLabel("Along the axis").selectOption("size");
  const address = await app.address();
  await page.goto("about:blank");
  await app.open(address);
  await expect(page.locator("#chart-title")).toHaveText("Mean, by size");
  await expect(page.locator(".legend bdi")).toHaveText(["n = 1", "n = 2", "n = 3"]);
  await page.getByRole("img", { name: /^Chart/ }).press("End");
  await expect(page.locator(".readout b")).toHaveText(["3.50", "7.00", "10.50"]);
});

test("the Roll button rolls its own line, and shows the dice", async ({ app, page }) => {
  await app.editor.fill('d4 + @bonus\n3d1000\n"Luck": if d2 > 0 then "lucky" else "not"');
  await app.parameter("bonus").fill("1");
  await app.answered();
  const [roll, thrown] = [
    page.getByRole("button", { name: "Roll 3d1000" }),
    page.locator(".throw"),
  ];
  await roll.click();
  await expect(thrown).toHaveText(/^\d+ \[\d+, \d+, \d+\]$/);
  const first = (await thrown.textContent()) ?? "";
  const [total, ...dice] = (first.match(/\d+/g) ?? []).map(Number);
  expect(dice.reduce((sum, die) => sum + die)).toBe(total);
  await expect(page.locator("#announcer")).toHaveText(`Rolled ${first}.`);
  await expect(roll).toBeFocused();
  await roll.press("Enter");
  await expect(thrown).not.toHaveText(first);
  await page.getByRole("button", { name: "Roll Luck" }).click();
  await expect(thrown.locator("strong")).toHaveText("lucky");
  await app.ask("d6");
  await expect(thrown).toHaveCount(0);
});

test("long formulas get short names that tell them apart", async ({ app, page }) => {
  const attack = (damage: string) =>
    `if d20 + 7 >= 15 and d100 > 5 and d100 > 6 and d100 > 7 and d100 > 8 and d100 > 9 then ${damage} + 4 else 0`;
  await page.setViewportSize({ width: 360, height: 800 });
  await app.ask(["d6", attack("2d6"), attack("d12"), "d6", `2 * (${attack("d4")})`].join("\n"));
  const names = ["line 1: d6", /then 2d6/, /then d12/, "line 4: d6", /^2 \* \(if/];
  await expect(page.locator(".legend bdi")).toHaveText(names);
  await expect(page.locator(".totals summary")).toHaveText(names);
  const isCut = (all: Element[]) => all.some((it) => it.scrollWidth > it.clientWidth);
  expect(await page.locator(".legend bdi, .totals summary").evaluateAll(isCut)).toBe(false);
  expect(await app.download("SVG")).toMatch(/then 2d6.*then d12/s);
});

test("a saved chart or table names the dialect and the fixed parameters", async ({ app }) => {
  await app.editor.fill("dialect roll20\nset n = 5\n(@n)d10>@target");
  await app.parameter("target").fill("7");
  await app.answered();
  expect(await app.download("SVG")).toContain(">dialect roll20, target = 7, n = 5<");
  expect(await app.download("CSV")).toMatch(
    /,target_parameter,n_parameter,dialect\n.*,7,5,roll20\n/,
  );
});

test("on a phone, chances and the labels of the axis are whole", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 800 });
  const rightEdge = (selector: string) =>
    page
      .locator(selector)
      .evaluateAll((all) => Math.max(...all.map((it) => it.getBoundingClientRect().right)));
  await app.ask("50d1000000000");
  expect(await rightEdge(".chance")).toBeLessThanOrEqual(await rightEdge("#tables"));
  for (const width of [360, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    await app.ask(`d10000 # ${width}`);
    await expect(page.locator(".plot text", { hasText: "10,000" })).toBeVisible();
    expect(await rightEdge(".plot text")).toBeLessThanOrEqual(await rightEdge(".plot"));
  }
  await app.ask("d6/2");
  const ticks = page.locator(".plot text:not(.beside)");
  await expect(ticks).toHaveText(["1/2", "1", "3/2", "2", "5/2", "3", "total"]);
});

test("the page stays still when the chart loses the focus", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 1400 });
  await app.ask("2d6\nd12\n3d4\nd8 + 2");
  await page.getByRole("img", { name: /^Chart/ }).press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("button", { name: "Roll d12" }).click({ delay: 50 });
  await expect(page.locator(".throw")).toBeVisible();
});

test("a sweep of named outcomes has one row in the summary, fractions and a threshold", async ({
  app,
  page,
}) => {
  await app.ask('set n = 1..2\n"Shot": if d4 > @n then "hit" else "miss"\n"Harm": d4 + @n');
  await expect(app.summary.locator(".roll h3")).toHaveText(["Shot", "Harm"]);
  await expect(app.summary.locator(".outcomes li")).toHaveText(["hit", "miss"]);
  await page.getByLabel("Fractions").check();
  await expect(app.row("1")).toHaveText(["75.00% 3/4", "25.00% 1/4", "3.50 7/2"]);
  await app.atLeast.fill("5");
  await expect(app.row("1")).toHaveText(["75.00% 3/4", "25.00% 1/4", "25.00% 1/4"]);
});

test("a sweep keeps its likeliest outcomes, under whole words", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 800 });
  await app.ask("set n = 2..3\n(wounds: highest((@n)d40))");
  const headings = page.locator(".sweep thead bdi");
  await expect(headings).toHaveText(Array.from({ length: 24 }, (_, at) => `wounds: ${17 + at}`));
  const lines = await headings.evaluateAll((all) => all.map((it) => it.getClientRects().length));
  expect(Math.max(...lines)).toBeLessThanOrEqual(2);
});
