import { launchOptions } from "../tools/browser.js";
import { App, ENDLESS_PROGRAM, expect, test } from "./page";

test("long work shows progress, and new input cancels it", async ({ app, page }) => {
  await app.choose("AnyDice");
  await app.ask("output d4");
  await app.editor.fill(ENDLESS_PROGRAM);
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(app.results).toHaveAttribute("data-state", "working");
  await expect(app.results).toContainText("out of date");
  await app.ask("output d6");
  await expect(app.statistic("Mean")).toHaveText(["3.50"]);
  await expect(app.stop).toBeHidden();
  await expect.poll(() => page.workers().length).toBe(1);
});

test("Stop ends the work, which can be tried again, with no network", async ({
  app,
  page,
  context,
}) => {
  await context.setOffline(true);
  await app.choose("AnyDice");
  await app.editor.fill(ENDLESS_PROGRAM);
  await app.stop.click();
  await expect(app.problem).toContainText("Stopped");
  await expect(app.results).toHaveAttribute("data-state", "stale");
  await expect.poll(() => page.workers().length).toBe(0);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(app.stop).toBeVisible();
  await app.ask("output d8");
  await expect(app.statistic("Mean")).toHaveText(["4.50"]);
});

test("work past a limit is refused, and the deepest nesting is answered", async ({ app }) => {
  await app.ask(`${"(".repeat(250)}d6${"+1)".repeat(250)}`);
  await expect(app.statistic("Mean")).toHaveText(["253.50"]);
  await app.choose("AnyDice");
  await app.editor.fill("output 1000000d1000000");
  await expect(app.problem).toContainText("limit");
});

test("recovers by itself when memory runs out", async ({ playwright, site }) => {
  // 32 MiB, far below the engine's own limit: the answer's text outgrows it, and that is a trap.
  const args = [...launchOptions.args, "--js-flags=--wasm-max-mem-pages=512"];
  const browser = await playwright.chromium.launch({ ...launchOptions, args });
  const app = new App(await browser.newPage(), site);
  await app.open();
  await app.choose("AnyDice");
  await app.editor.fill("output d600000");
  await expect(app.problem).toContainText("ran out of memory");
  await app.ask("output 2d6");
  await expect(app.statistic("Mean")).toHaveText(["7.00"]);
  await browser.close();
});

test("says so when the engine cannot be loaded, and loads it on a second try", async ({
  app,
  page,
}) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.reload();
  await expect(app.problem).toContainText("could not be loaded");
  await page.unroute("**/*.wasm");
  await page.getByRole("button", { name: "Try again" }).click();
  await app.answered();
});
