// What a whole game needs of the page: grids, strategies, axes and dice.

import { expect, test } from "./page";

test("a record of two fields is a grid with its sums", async ({ app, page }) => {
  await app.ask("let r = d4; (high: 1 + (r > 1), odd: 1 + r % 2)");
  await expect(page.locator(".shaded thead th")).toHaveText(["high", "odd", "1", "2", "any"]);
  await expect(app.row("1")).toHaveText(["", "25.00%", "25.00%"]);
  await expect(app.row("2")).toHaveText(["50.00%", "25.00%", "75.00%"]);
  await expect(app.row("any")).toHaveText(["50.00%", "50.00%", ""]);
});

test("a strategy is a table, with situations that agree on one line", async ({ app, page }) => {
  await app.ask('"One reroll": let r = d6; best(r, d6)');
  await expect(app.statistic("Mean")).toHaveText(["4.25"]);
  await expect(page.locator("#strategies th")).toHaveText(["r", "choose"]);
  await expect(page.locator("#strategies td")).toHaveText(["1..3", "d6", "4..6", "r"]);
  await app.ask("d6");
  await expect(page.locator("#strategy")).toBeHidden();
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
  const attack = (damage: string) => `if d20 + 7 >= 15 and d100 > 5 then ${damage} + 4 else 0`;
  await app.ask(["d6", attack("2d6"), attack("d12"), "d6"].join("\n"));
  await expect(page.locator(".legend bdi")).toHaveText([
    "1: d6",
    "…5 then 2d6 + 4…",
    "…5 then d12 + 4…",
    "4: d6",
  ]);
});
