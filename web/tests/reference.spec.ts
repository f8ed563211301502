// The reference's examples are of use to a visitor who has no command line.

import { readdirSync } from "node:fs";
import { expect, test } from "./page";

const PAGES = readdirSync(new URL("../dist/reference", import.meta.url));

test("every command of the reference opens in the editor, and fares as it does there", async ({
  app,
  page,
}) => {
  test.slow();
  const examples: { session: string; href?: string }[] = [];
  for (const name of PAGES) {
    await page.goto(`${app.url}reference/${name}`);
    const found = await page.locator("pre").evaluateAll((all) =>
      all.map((block) => ({
        session: block.textContent ?? "",
        href: block.previousElementSibling?.querySelector<HTMLAnchorElement>(".open a")?.href,
      })),
    );
    examples.push(...found.filter(({ session }) => session.startsWith("$ pipsum")));
  }
  expect(examples.length).toBeGreaterThan(30);
  expect(examples.filter(({ href }) => !href)).toEqual([]);
  await app.open();
  for (const { session, href = "" } of examples) {
    await page.evaluate(() => document.getElementById("results")?.removeAttribute("data-state"));
    await page.goto(href);
    const state = /^\? 2$/m.test(session) ? "stale" : "fresh";
    await expect(app.results, session).toHaveAttribute("data-state", state);
  }
});

test("an example brings its file, parameters, dialect and question", async ({ app, page }) => {
  const open = async (name: string, command: string) => {
    await page.goto(`${app.url}reference/${name}.html`);
    await page
      .locator("pre", { hasText: command })
      .locator("xpath=preceding-sibling::p[1]/a")
      .first()
      .click();
    await app.answered();
  };
  await open("cookbook", "battle(@attackers, 5)");
  await expect(app.row("10")).toHaveText(["91.63%", "8.37%"]);
  await open("cookbook", "--at-least 2 --at-most 4");
  await expect(app.row("25")).toHaveText(["77.84%"]);
  await open("notation", "--dialect roll20");
  await expect(app.statistic("At least 3")).toHaveText(["31.74%"]);
  await open("notation", "prob '2d6>=5'");
  await expect(app.statistic("Chance")).toHaveText(["83.33%"]);
  await open("anydice", "function: reroll");
  await expect(app.statistic("Mean")).toHaveText(["8.33"]);
  await page.goto(`${app.url}reference/notation.html`);
  await page.getByRole("link", { name: "4d6k3", exact: true }).click();
  await app.expectText("4d6k3");
  await expect(page.getByLabel("Dialect")).toHaveValue("avrae");
});
