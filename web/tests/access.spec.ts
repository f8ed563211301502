import axe from "axe-core";
import { expect, test } from "./page";

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 340],
] as const) {
  test(`passes an accessibility audit and fits ${width} pixels, in ${colorScheme}`, async ({
    app,
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await page.evaluate(axe.source);
    const audit = async () => {
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
      expect(
        violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      ).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
        width,
      );
    };
    await page.getByText("How to write it").click();
    await audit();
    for (const example of [
      "Two weapons compared",
      "Contest: fifty billion-sided dice",
      "Find the dice that fit",
      "An estimate by sampling",
      "What to keep now",
      "Hit or stand",
    ]) {
      await page.getByLabel("Examples").selectOption(example);
      await app.answered();
      await audit();
    }
    await app.press("Show the whole strategy");
    await app.press("Roll Winnings");
    await expect(page.locator(".moves")).toBeVisible();
    await audit();
    await app.editor.fill("4d6 drop lowest");
    await expect(app.problem).toBeVisible();
    await audit();
  });
}

test("the keyboard reaches every control, and leaves the editor", async ({ app, page }) => {
  await app.ask("d6");
  const names = [];
  for (let step = 0; step < 10; step++) {
    await page.keyboard.press("Tab");
    const focused = page.locator(":focus");
    names.push(await focused.evaluate(({ id, className, tagName }) => id || className || tagName));
  }
  expect(names).toEqual([
    "dialect",
    "SUMMARY",
    "INPUT",
    "plot",
    "at-least",
    "place",
    "roll-0",
    "fractions",
    "download-csv",
    "download-svg",
  ]);
  await page.getByRole("radio", { name: "Exactly" }).press("ArrowRight");
  await expect(app.row("2")).toHaveText(["83.33%"]);
});
