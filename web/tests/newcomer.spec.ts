import { GUIDE } from "../src/guide";
import { expect, test } from "./page";

test("each example of the guide opens with a click, and works", async ({ app, page }) => {
  await page.getByText("How to write it").click();
  await expect(page.locator("#guide")).toContainText(/Rolling the dice.*dropped.*rerolled/s);
  for (const [language, radio] of [
    ["notation", "Notation"],
    ["anydice", "AnyDice"],
  ] as const) {
    await app.choose(radio);
    for (const [code] of Object.values(GUIDE[language]).flat()) {
      await page.locator("#guide").getByRole("button", { name: code, exact: true }).click();
      await app.expectText(code);
      await app.answered();
    }
  }
});

test("the guide teaches an attack, and leads to the full reference", async ({ app, page }) => {
  await page.getByText("How to write it").click();
  await expect(page.locator("#guide")).toContainText(/advantage.*armour class.*critical hit/s);
  const opened = page.waitForEvent("popup");
  await page.getByRole("link", { name: "notation" }).click();
  const reference = await opened;
  await reference.getByRole("link", { name: "--dialect" }).first().click();
  await expect(reference.getByRole("heading", { name: "Dialects" })).toBeInViewport();
  expect(reference.url()).toContain(app.url);
});

test("advice on a parameter can be typed into its box", async ({ app }) => {
  await app.editor.fill("d20 >= @AC");
  await expect(app.problem).toContainText("Type its value in the box below");
  for (const [wrong, advice] of [
    ["12..", "Write it like 12..22"],
    ["1,,2", "or a sweep like 12..22"],
    ["22..12", "Write 12..22"],
  ] as const) {
    await app.parameter("AC").fill(wrong);
    await expect(app.problem).toContainText(advice);
    await expect(app.problem).not.toContainText("AC=");
  }
});

test("advice asks for nothing that the page lacks", async ({ app }) => {
  await app.editor.fill("d1000000000 * d1000000000");
  await expect(app.problem.getByText("Ask a smaller question", { exact: true })).toBeVisible();
});

test("a screen reader hears errors, proposals, notes and every chance asked for", async ({
  app,
  page,
}) => {
  const announcer = page.locator("#announcer");
  await app.editor.fill("d6\n4d6 drop lowest");
  await expect(announcer).toContainText(/Line 2: .*is not notation.*Replace.*dl1/);
  await app.ask('d6\nif d4 == 1 then "hit" else "miss"');
  await expect(announcer).toContainText("hit 25.00%, miss 75.00%");
  await app.ask("d4\nd6\nd8\n5d10>7");
  await expect(announcer).toContainText("Roll20");
  await app.atLeast.fill("5");
  await expect(announcer).toContainText(/at least 5 33.33%.*at least 5 50.00%.*at least 5 0.24%/);
});

test("a result stays in view above a phone's keyboard", async ({ app, page }) => {
  await page.setViewportSize({ width: 375, height: 320 });
  await app.ask(`${"# a long text\n".repeat(20)}2d6 + 3`);
  await expect(page.locator("#peek")).toContainText("10.00");
  await expect(page.locator("#peek")).toBeInViewport({ ratio: 0.99 });
  await page.keyboard.type(" +");
  await expect(page.locator("#peek")).toContainText("Line 21");
});

test("nothing scrolls sideways on a phone at 200%", async ({ app, page }) => {
  await page.setViewportSize({ width: 188, height: 400 });
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  await app.ask("# A draft with a rather long title\n4d6kh3\n3d6");
  await page.getByText("How to write it").click();
  await page.getByRole("button", { name: "Drafts" }).click();
  expect(await overflow()).toBeLessThanOrEqual(0);
  await app.editor.fill("d20 + @proficiency_bonus + 4d6 drop lowest");
  await expect(app.problem).toBeVisible();
  expect(await overflow()).toBeLessThanOrEqual(0);
});
