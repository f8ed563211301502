// The main paths once more, in Firefox, which is driven through WebDriver BiDi.

import { firefoxOptions } from "../tools/browser.js";
import { App, expect, frozen, test } from "./page";

test("Firefox answers, edits, keeps a draft and opens links", async ({ playwright, site }) => {
  const browser = await playwright.firefox.launch(firefoxOptions);
  const page = await browser.newPage();
  const app = new App(page, site);
  await app.open();
  await app.editor.press("ControlOrMeta+a");
  await page.keyboard.type("4d6 drop lowest ");
  await app.problem.getByRole("button", { name: /^Replace/ }).click();
  await expect(app.statistic("Mean")).toHaveText(["12.24"]);
  await expect(page.locator(".token-modifier")).toHaveText(["dl1"]);
  const link = await app.address();

  await app.open(site + frozen.rollLink);
  await expect(app.parameter("pool")).toHaveValue("2");
  for (const address of [site, link]) {
    await page.goto("about:blank");
    await app.open(address);
    await app.expectText("4d6dl1 ");
  }
  await browser.close();
});
