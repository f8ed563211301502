import { readFile } from "node:fs/promises";
import { App, expect, fragmentOf, frozen, test } from "./page";

const press = ({ page }: App, name: string) =>
  page.getByRole("button", { name, exact: true }).click();
const titles = ({ page }: App) => page.locator("#draft-list bdi");

test("an example, someone's link and a second tab leave a draft alone", async ({
  app,
  page,
  context,
}) => {
  await app.ask("7d8");
  const second = new App(await context.newPage(), app.url);
  await second.open();
  await second.expectText("7d8");
  await second.ask("9d4");
  await second.page.close();
  await app.ask("7d8 + 1");
  await page.getByLabel("Examples").selectOption("One roll against another");
  await app.open(app.url + fragmentOf({ text: "d12" }));
  await app.expectText("d12");
  await app.choose("At most");
  await app.address();

  await app.open();
  await app.expectText("7d8 + 1");
  await press(app, "Drafts");
  await expect(titles(app)).toHaveText(["7d8 + 1", "9d4"]);
});

test("a draft is named, resumed in place and deleted", async ({ app, page }) => {
  await app.ask("7d8");
  await press(app, "Drafts");
  page.once("dialog", (dialog) => dialog.accept("<b>Axe"));
  await press(app, "Rename 7d8");
  await press(app, "New");
  await app.ask("d4");
  await app.open();
  await press(app, "Drafts");
  await press(app, "Open <b>Axe");
  await press(app, "Drafts");
  await expect(page.locator('[aria-current="true"] bdi')).toHaveText("<b>Axe");
  await app.ask("8d8");
  await expect(titles(app)).toHaveText(["<b>Axe", "d4"]);
  page.once("dialog", (dialog) => dialog.accept());
  await press(app, "Delete d4");
  await expect(titles(app)).toHaveText(["<b>Axe"]);
  await app.open();
  await app.expectText("8d8");
});

test("Undo brings back what an example replaced, with its settings", async ({ app, page }) => {
  await app.editor.fill("d20 + @bonus");
  await app.parameter("bonus").fill("3");
  await page.getByLabel("Examples").selectOption("Yahtzee hands");
  await expect(page.getByRole("radio", { name: "AnyDice" })).toBeChecked();
  await app.editor.press("ControlOrMeta+z");
  await app.expectText("d20 + @bonus");
  await expect(app.statistic("Mean")).toHaveText(["13.50"]);
});

test("the first release's draft joins the list once, beside what cannot be read", async ({
  app,
  page,
}) => {
  const later = '{"version":99,"state":{"text":"d4"}}';
  await page.evaluate((entries) => Object.assign(localStorage, entries), {
    "pipsum.draft": frozen.draft,
    "pipsum.drafts.later": later,
  });
  await app.open();
  await app.open();
  await expect(app.parameter("pool")).toHaveValue("2");
  await press(app, "Drafts");
  await expect(titles(app)).toHaveText(["Würfel 🎲"]);
  expect(await page.evaluate(() => localStorage.getItem("pipsum.drafts.later"))).toBe(later);
});

test("files open as drafts, and are saved with their parameters", async ({ app, page }) => {
  const pick = (name: string, buffer: Buffer) =>
    page.locator("#file-picker").setInputFiles({ name, mimeType: "text/plain", buffer });
  await press(app, "Drafts");
  await pick("old.txt", Buffer.from("output 2d4"));
  await expect(app.statistic("Mean")).toHaveText(["5.00"]);
  await pick("wide.dice", Buffer.from("\ufeffd6", "utf16le"));
  await expect(page.getByRole("alert")).toContainText("wide.dice could not be read as UTF-8");
  await pick("axe.dice", Buffer.from("\ufeff# é\r\nd20 + @bonus\r\n"));
  await app.parameter("bonus").fill("1..3");
  await app.answered();
  await expect(titles(app)).toHaveText(["axe", "old"]);

  const started = page.waitForEvent("download");
  await press(app, "Save as file");
  const file = await started;
  expect(file.suggestedFilename()).toBe("axe.dice");
  expect(await readFile(await file.path(), "utf8")).toBe("set bonus = 1..3\n# é\nd20 + @bonus\n");
});

test("says so when storage refuses a draft", async ({ app, page }) => {
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await app.ask("7d8");
  await expect(page.getByRole("alert")).toContainText("your text is not kept");
});
