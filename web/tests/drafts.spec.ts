import { App, expect, fragmentOf, frozen, test } from "./page";

const titles = ({ page }: App) => page.locator("#draft-list bdi");
const stored = ({ page }: App) => page.evaluate(() => ({ ...localStorage }));

async function pressKey({ editor }: App, key: string, times: number) {
  for (let count = 0; count < times; count++) await editor.press(`ControlOrMeta+${key}`);
}

/** Fills what is left of the real storage, which stays full across a reload. */
const fillStorage = ({ page }: App) =>
  page.evaluate(() => {
    let filler = "";
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {}
    }
  });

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
  await app.press("Drafts");
  await expect(titles(app)).toHaveText(["7d8 + 1", "9d4"]);
});

test("a draft is named, resumed in place and deleted", async ({ app, page }) => {
  await app.ask("7d8");
  await app.press("Drafts");
  page.once("dialog", (dialog) => dialog.accept("<b>Axe"));
  await app.press("Rename 7d8");
  await app.press("New");
  await app.ask("d4");
  await app.open();
  await app.press("Drafts");
  await app.press("Open <b>Axe");
  await app.press("Drafts");
  await expect(page.locator('[aria-current="true"] bdi')).toHaveText("<b>Axe");
  await app.ask("8d8");
  await expect(titles(app)).toHaveText(["<b>Axe", "d4"]);
  page.once("dialog", (dialog) => dialog.accept());
  await app.press("Delete d4");
  await expect(titles(app)).toHaveText(["<b>Axe"]);
  await app.open();
  await app.expectText("8d8");
});

test("Undo brings back what an example replaced, with its settings", async ({ app, page }) => {
  await app.editor.fill("d20 + @bonus");
  await app.parameter("bonus").fill("3");
  await page.getByLabel("Examples").selectOption("Yahtzee hands");
  await expect(page.getByRole("radio", { name: "AnyDice" })).toBeChecked();
  const before = await stored(app);
  await pressKey(app, "z", 4);
  await app.expectText("d20 + @bonus");
  await expect(app.statistic("Mean")).toHaveText(["13.50"]);
  await app.press("Redo");
  await expect(page.getByRole("radio", { name: "AnyDice" })).toBeChecked();
  expect(await stored(app)).toEqual(before);
});

test("Undo and Redo stay within the open draft, and are there on a return to it", async ({
  app,
  page,
}) => {
  await app.ask("7d8");
  await app.press("Drafts");
  await app.press("New");
  await app.ask("9d4");
  await app.press("Drafts");
  await app.press("Open 7d8");
  await app.press("Drafts");
  await expect(page.locator('[aria-current="true"] bdi')).toHaveText("7d8");
  await pressKey(app, "z", 4);
  await expect(titles(app)).toHaveText([/^Ability scores/, "9d4"]);
  await app.press("Redo");
  await app.expectText("7d8");

  await app.open();
  await app.press("Drafts");
  await expect(page.locator('[aria-current="true"] bdi')).toHaveText("7d8");
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  await app.ask("7d8 + 1");
  await pressKey(app, "z", 4);
  await expect(titles(app)).toHaveText(["7d8", "9d4"]);
  await pressKey(app, "Shift+Z", 4);
  await expect(titles(app)).toHaveText(["7d8 + 1", "9d4"]);
  await app.openFile("axe.dice", Buffer.from("d12"));
  await app.expectText("d12");
  await pressKey(app, "z", 4);
  await expect(titles(app)).toHaveText(["axe", "7d8 + 1", "9d4"]);
  await app.expectText("d12");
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
  await app.press("Drafts");
  await expect(titles(app)).toHaveText(["Würfel 🎲"]);
  expect(await page.evaluate(() => localStorage.getItem("pipsum.drafts.later"))).toBe(later);
});

test("asks the browser to keep the drafts, once there is one", async ({ app, page }) => {
  await page.evaluate(() => {
    navigator.storage.persist = async () => {
      document.body.dataset.asked = `${document.body.dataset.asked ?? ""}asked`;
      return false;
    };
  });
  await app.ask("7d8");
  await app.ask("7d8 + 1");
  await expect(page.locator("body")).toHaveAttribute("data-asked", "asked");
});

test("with storage full, the warning lasts as long as the text is unsaved", async ({
  app,
  page,
}) => {
  const warning = page.locator("#unsaved");
  await app.ask(`d4 # ${"long ".repeat(30).trim()}`);
  await app.press("Drafts");
  await app.press("New");
  await fillStorage(app);
  await app.ask("7d8");
  await expect(warning).toBeVisible();
  await app.choose("At most");
  await page.reload();
  await app.expectText("7d8");
  await expect(warning).toBeVisible();

  await page.getByLabel("Examples").selectOption("One roll against another");
  await expect(warning).toBeHidden();
  await app.address();
  await page.goBack();
  await app.expectText("7d8");
  await expect(warning).toBeVisible();
  await app.press("Drafts");
  await app.press("New");
  await app.press("Undo");
  await app.expectText("7d8");
  await expect(warning).toBeVisible();

  await app.press("Drafts");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: /^Delete d4/ }).click();
  await expect(titles(app)).toHaveText(["7d8"]);
  await expect(warning).toBeHidden();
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
