// Files go out of the page and come back, or go on to the command line, with the same odds.

import { execFileSync } from "node:child_process";
import { strFromU8, unzipSync } from "fflate";
import { expect, fragmentOf, test } from "./page";

/** `PIPSUM` names a built command, which spares compiling one. */
const [program = "", ...lead] = process.env.PIPSUM
  ? [process.env.PIPSUM]
  : "cargo run --quiet --locked --profile checked --package pipsum-cli --".split(" ");

test.beforeAll(() => {
  // Compiling can take longer than any test may.
  test.setTimeout(0);
  execFileSync(program, [...lead, "--version"]);
});

function meansOnTheCommandLine(path: string): string[] {
  const args = [...lead, "stats", "--file", path, "--format", "json"];
  const { outputs } = JSON.parse(execFileSync(program, args, { encoding: "utf8" }));
  return outputs.map(({ mean }: { mean: number }) => mean.toFixed(2));
}

const ROUND_TRIPS = [
  [{ text: "5d10>7", dialect: "roll20" }, ["2.00"]],
  [{ text: "dialect roll20 # ours\n5d10>7" }, ["2.00"]],
  [{ text: "Dialect foundry # ours\n5d10>7", dialect: "roll20" }, ["2.00"]],
  [
    {
      text: "d4 + @{# of allies} + ?{a=b|0} + @gear.bonus + @{Würfel}",
      parameters: [
        ["# of allies", "1"],
        ["A=B", "10"],
        ["gear.bonus", "d2"],
        ["würfel", "100"],
        ["gone", "5..1"],
      ],
    },
    ["115.00"],
  ],
  [
    {
      text: "SET @a=1 # one\nset @{b = #} = 2\n####\n  + 40\nset c = 3\n@a + @{b = #} + @c",
      parameters: [
        ["A", "10"],
        ["b = #", "20"],
        ["c", " "],
      ],
    },
    ["33.00"],
  ],
  [{ text: "d4 + ?{Mode|Plain,0|Lucky #2,5}", parameters: [["Mode", "Lucky #2"]] }, ["7.50"]],
  [{ text: "  def f = d4 + @a\n  f", parameters: [["a", "1"]] }, ["3.50"]],
  [{ text: "- d4 + @a", parameters: [["a", "10"]] }, ["7.50"]],
] as const;

test("a saved file gives the same odds on the page and on the command line", async ({
  app,
  page,
}) => {
  // The command may have to be compiled first.
  test.setTimeout(0);
  await app.press("Drafts");
  for (const [state, means] of ROUND_TRIPS) {
    await page.goto(app.url + fragmentOf(state));
    await app.expectText(state.text);
    await app.answered();
    await expect(app.statistic("Mean"), state.text).toHaveText([...means]);
    const { name, path, bytes } = await app.saved("Save as file");
    expect(meansOnTheCommandLine(path), String(bytes)).toEqual(means);
    await app.openFile(name, bytes);
    await app.expectText(String(bytes));
    await app.answered();
    await expect(page.locator("#dialect")).toHaveValue("");
    await expect(app.statistic("Mean"), String(bytes)).toHaveText([...means]);
  }
});

test("a file has its settings even if the engine never loads", async ({ app, page }) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("about:blank");
  const parameters = [
    ["AC", "12..14"],
    ["bonus", "3"],
  ];
  const text = "set AC = 10 # plate\nd20 + @bonus >= @AC";
  await page.goto(app.url + fragmentOf({ text, parameters, dialect: "avrae" }));
  await expect(app.problem).toContainText("could not be loaded");
  await app.press("Drafts");
  expect(String((await app.saved("Save as file")).bytes)).toBe(
    "dialect avrae\nset bonus = 3\nset AC = 12..14 # plate\nd20 + @bonus >= @AC\n",
  );
});

test("files open as drafts, however they were saved", async ({ app, page }) => {
  await app.press("Drafts");
  await app.openFile("old.txt", Buffer.from("output 2d4"));
  await expect(app.statistic("Mean")).toHaveText(["5.00"]);
  const wide = (roll: string) => Buffer.from(`\ufeff# é\r\n${roll}\r\n`, "utf16le");
  for (const [bytes, text, mean] of [
    [wide("d6"), "# é\nd6\n", "3.50"],
    [wide("d8").swap16(), "# é\nd8\n", "4.50"],
    [Buffer.from("\ufeff# é\r\nd10"), "# é\nd10", "5.50"],
    [Buffer.from("# é\nd12", "latin1"), "# \ufffd\nd12", "6.50"],
  ] as const) {
    await app.openFile("axe.dice", bytes);
    await app.expectText(text);
    await expect(app.statistic("Mean")).toHaveText([mean]);
  }
  await expect(page.locator("#draft-list bdi")).toHaveText(["axe", "axe", "axe", "axe", "old"]);
  expect((await app.saved("Save as file")).name).toBe("axe.dice");
  await app.openFile("dash.dice", Buffer.from("d20 \x96 2", "latin1"));
  await expect(app.problem).toContainText("UTF-8");
});

test("all drafts can be saved at once, beside the word that a browser may clear them", async ({
  app,
  page,
}) => {
  await app.press("Drafts");
  await app.openFile("Axe.dice", Buffer.from("d12 + @bonus"));
  await app.parameter("bonus").fill("3");
  await app.openFile("axe.dice", Buffer.from("d8"));
  await app.expectText("d8");
  await app.openFile("Würfel.txt", Buffer.from("output 2d4"));
  await expect(app.statistic("Mean")).toHaveText(["5.00"]);
  await expect(page.locator("#drafts")).toContainText(/may clear them.*Safari.*week/);
  const files = Object.entries(unzipSync((await app.saved("Save all drafts")).bytes));
  expect(files.map(([name, bytes]) => [name, strFromU8(bytes)])).toEqual([
    ["Würfel.txt", "output 2d4\n"],
    ["axe.dice", "d8\n"],
    ["Axe (2).dice", "set bonus = 3\nd12 + @bonus\n"],
  ]);
});

test("a file's name keeps its combining marks", async ({ app }) => {
  await app.ask("# पासा फेंकना\nd6");
  await app.press("Drafts");
  expect((await app.saved("Save as file")).name).toBe("पासा फेंकना.dice");
});
