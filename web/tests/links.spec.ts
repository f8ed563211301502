import { App, expect, fragmentOf, frozen, test } from "./page";

async function expectFrozenState(app: App) {
  const { page } = app;
  await app.expectText("# Würfel 🎲\n(@pool)d10>7");
  await expect(page.getByLabel("Dialect")).toHaveValue("roll20");
  await expect(app.parameter("pool")).toHaveValue("2");
  await expect(page.getByRole("radio", { name: "At most" })).toBeChecked();
  await expect(app.statistic("At least 1")).toHaveText(["64.00% 16/25"]);
  await expect(app.row("1").first()).toHaveText("84.00%");
}

test("a link carries the whole state to another browser", async ({
  app,
  page,
  browser,
  context,
}) => {
  await app.editor.fill("# Würfel 🎲\n(@pool)d10>7");
  await app.parameter("pool").fill("2");
  await page.getByLabel("Dialect").selectOption("roll20");
  await app.answered();
  await app.choose("At most");
  await page.getByLabel("Fractions").check();
  await app.atLeast.fill("1");
  const address = await app.address();
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(address);

  const other = new App(await browser.newPage(), app.url);
  await other.open(address);
  await expectFrozenState(other);
  await other.page.close();
});

test("links and drafts of version 1 still open", async ({ app, page }) => {
  await page.goto(app.url + frozen.rollLink);
  await expectFrozenState(app);
  await page.goto(app.url + frozen.programLink);
  await expect(app.summary.getByRole("heading")).toHaveText(["best three"]);
  await expect(app.statistic("Mean")).toHaveText(["12.24"]);
  await page.evaluate((draft) => localStorage.setItem("pipsum.draft", draft), frozen.draft);
  await app.open();
  await expectFrozenState(app);
});

test("links of the first two releases give the means that they gave then", async ({
  app,
  page,
}) => {
  for (const { link, figures } of frozen.answered) {
    await page.goto(app.url + link);
    await expect(app.statistic("Mean")).toHaveText(figures);
  }
});

test("a draft from the list of the second release opens whole", async ({ app, page }) => {
  await page.evaluate((it) => localStorage.setItem("pipsum.drafts.1-2", it), frozen.listedDraft);
  await app.open();
  await expect(page.locator("#chart-title")).toHaveText("Chance of at least 4, by size");
  await expect(page.locator("tbody td").first()).toHaveText("25.00%");
  await app.press("Drafts");
  await expect(page.locator("#draft-list bdi")).toHaveText(["Pools"]);
});

test("a draft survives a reload, a new visit and a look at someone's link", async ({
  app,
  page,
}) => {
  await app.editor.fill("7d8 +");
  await page.reload();
  await app.expectText("7d8 +");
  await page.goto(app.url + frozen.rollLink);
  await expectFrozenState(app);
  await page.goto(app.url);
  await app.expectText("7d8 +");
});

test("a link is not overwritten by the address of the edit before it", async ({ app, page }) => {
  // A busy browser may run the edit's timer after the address has changed, but before it says so.
  await page.addInitScript(() =>
    addEventListener("hashchange", (event) => event.isTrusted && event.stopImmediatePropagation()),
  );
  await page.clock.install();
  await app.open();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await app.ask("7d8");
  await page.goto(app.url + fragmentOf({ text: "d12" }));
  await page.clock.runFor(1000);
  await page.evaluate(() => dispatchEvent(new Event("hashchange")));
  await app.expectText("d12");
});

test("Back returns from an example to what was typed", async ({ app, page }) => {
  await app.ask("7d8");
  await app.address();
  await page.getByLabel("Examples").selectOption("Yahtzee hands");
  await app.address();
  await page.goBack();
  await app.expectText("7d8");
  await expect(app.statistic("Mean")).toHaveText(["31.50"]);
});

test("a damaged link gets a message, and the page still works", async ({ app, page }) => {
  const link: string = frozen.rollLink;
  const damaged = [
    link.slice(0, -3),
    `${link.slice(0, 30)}${link[30] === "A" ? "B" : "A"}${link.slice(31)}`,
    "#v1.",
    "#%E0<b>",
    fragmentOf([]),
    fragmentOf({ text: 5 }),
    fragmentOf({ view: "sideways" }),
    fragmentOf({ text: "d6", unknown: true }),
    fragmentOf({ text: "1".repeat(9 << 20) }),
  ];
  for (const fragment of damaged) {
    await page.goto(app.url + fragment);
    await expect(page.getByRole("alert"), fragment.slice(0, 80)).toContainText(
      "This link is damaged",
    );
    await app.ask(`d6 + ${fragment.length} + ${damaged.indexOf(fragment)}`);
    await expect(page.getByRole("alert")).toBeHidden();
    await app.address();
  }
  await page.goto(app.url + link.replace("v1", "v99"));
  await expect(page.getByRole("alert")).toContainText("newer version");
});

test("markup in a label, an error or a parameter stays text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)><script>alert(2)</script></svg>&amp;<u>`<i>`";
  const strays = page.locator("main :is(img, script, u, i)");
  await page.goto(
    app.url + fragmentOf({ language: "anydice", text: `output d6 named "=${markup}"` }),
  );
  await expect(app.summary.getByRole("heading")).toHaveText([`=${markup}`]);
  await page.getByRole("img", { name: /^Chart/ }).hover();
  await expect(page.locator(".readout")).toContainText(markup.slice(0, 20));
  await expect(strays).toHaveCount(0);
  expect(await app.download("SVG")).not.toMatch(/<(img|script)/);
  expect(await app.download("CSV")).toContain(`'=${markup}`);

  await page.goto(
    app.url + fragmentOf({ text: "d6 + @{<u>}", parameters: [["<u>", markup]], atLeast: markup }),
  );
  await expect(app.parameter("<u>")).toHaveValue(markup);
  await expect(app.problem).toBeVisible();
  await expect(strays).toHaveCount(0);
});

test("a link opens with the punctuation that followed it", async ({ app, page }) => {
  for (const [index, tail] of [
    ")",
    ").",
    "%3E,",
    "%29",
    "`",
    "”",
    "’.",
    "」。次",
    "）",
  ].entries()) {
    await page.goto(app.url + fragmentOf({ text: `d6 + ${index}` }) + tail);
    await app.expectText(`d6 + ${index}`);
  }
});

test("in a link of version 1, each line is a roll however it is indented", async ({
  app,
  page,
}) => {
  const text = "d4\r\n  -d6\n\n # none\n\t/r 2d6 fire\n  (d8) # last";
  await page.goto(app.url + fragmentOf({ text }));
  await expect(app.statistic("Mean")).toHaveText(["2.50", /^.3.50$/, "7.00", "4.50"]);
});

test("Copy link writes during the click itself, as Safari demands", async ({
  app,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => {
    for (const name of ["write", "writeText"] as const) {
      const write = navigator.clipboard[name].bind(navigator.clipboard);
      navigator.clipboard[name] = (data: unknown) =>
        window.event?.type === "click" ? write(data as never) : Promise.reject(new Error("late"));
    }
  });
  const address = await app.address();
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(address);
});
