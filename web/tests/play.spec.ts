// What a player asks: what to do now, the whole strategy, and a play to follow.

import { readFileSync } from "node:fs";
import { expect, test } from "./page";

const game = (name: string) =>
  readFileSync(new URL(`../../examples/${name}.dice`, import.meta.url), "utf8");

test("a choice that comes before any dice is a ranked table", async ({ app, page }) => {
  await app.ask('d4\n"Now": best("keep": 3, "reroll": d6, "gamble": 2 * d4)');
  await expect(page.locator(".ranking summary")).toHaveText(["Now"]);
  await expect(page.locator(".ranking tbody th")).toHaveText(["gamble", "reroll", "keep"]);
  await expect(page.locator(".ranking td")).toHaveText([
    "5.0000",
    "0.0000",
    "3.5000",
    "1.5000",
    "3.0000",
    "2.0000",
  ]);
  await app.ask("d6");
  await expect(page.locator("#strategy")).toBeHidden();
});

test("a strategy is worked out on request, and one number decides by thresholds", async ({
  app,
  page,
}) => {
  await app.ask('let r = d6; best("keep": r, "reroll": d6)');
  await expect(page.locator(".ranking, .strategy")).toHaveCount(0);
  await app.press("Show the whole strategy");
  await expect(page.locator(".strategy tbody tr")).toHaveText([/3.*reroll/, /4.*keep/]);
});

test("two numbers decide by a coloured grid", async ({ app, page }) => {
  await app.ask(game("hit-or-stand"));
  await app.press("Show the whole strategy");
  const grid = page.locator(".as-grid").first();
  await expect(grid).toContainText("stand");
  const colours = await grid
    .locator(".tint")
    .evaluateAll((all) => all.map((it) => getComputedStyle(it, "::before").backgroundColor));
  expect(new Set(colours).size).toBeGreaterThan(1);
});

test("a strategy is narrowed by typing a situation", async ({ app, page }) => {
  await app.ask(game("yahtzee-holds"));
  await app.press("Show the whole strategy");
  const hand = page.getByRole("textbox", { name: "hand" });
  await hand.fill("2 2 3 5 5");
  await hand.press("Enter");
  await expect(page.locator(".strategy tbody tr").first()).toContainText(/2, 2, 5, 5|5, 5, 2, 2/);
  await expect(page.locator(".strategy .pager")).toHaveCount(0);
  await hand.fill("7 7");
  await hand.press("Enter");
  await expect(page.locator("#strategies .remark")).toContainText("could not be listed");
  await expect(app.statistic("Chance")).toHaveText(["36.29%"]);
});

test("a strategy has its own progress, Stop and Try again", async ({ app, page }) => {
  await app.ask("let r = d6; best(r, d6)");
  // The worker is never told, so the task lasts until it is stopped.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = () => {
      Worker.prototype.postMessage = postMessage;
    };
  });
  await app.press("Show the whole strategy");
  const card = page.locator("#strategy");
  await expect(card.getByRole("progressbar")).toBeVisible();
  await app.stop.click();
  await expect(app.statistic("Mean")).toHaveText(["4.25"]);
  await card.getByRole("button", { name: "Try again" }).click();
  await expect(page.locator(".strategy tbody tr")).toHaveCount(2);
});

test("a play is a list of moves", async ({ app, page }) => {
  await app.ask('def go(n) = if n == 3 then n else best("stop": n, "on": go(n + d1))\ngo(0)');
  await app.press("Roll go(0)");
  await expect(page.locator(".throw")).toHaveText("3");
  await expect(page.locator(".moves tbody tr")).toContainText([
    /go\(0\).*on/,
    /go\(1\).*on/,
    /go\(2\).*on/,
  ]);
});
