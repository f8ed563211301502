// The page as its tests drive it.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { deflateSync, inflateSync } from "node:zlib";
import { test as base, expect, type Page } from "@playwright/test";
import { serve } from "../tools/browser.js";

/** Runs until a limit or a person stops it, in little memory. */
export const ENDLESS_PROGRAM =
  "X: 0 loop A over {1..100000} { loop B over {1..100000} { loop C over {1..1000} { X: (X + A + B + C) / 2 } } } output X";

/** In the forms that releases have written. Add to this file, but never change what it holds. */
export const frozen = JSON.parse(
  readFileSync(new URL("fixtures/v1.json", import.meta.url), "utf8"),
);

export const fragmentOf = (stored: unknown) =>
  `#v1.${deflateSync(JSON.stringify(stored)).toString("base64url")}`;

export class App {
  readonly editor;
  readonly results;
  readonly summary;
  readonly problem;
  readonly stop;
  readonly atLeast;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.editor = page.locator("#source");
    this.results = page.locator("#results");
    this.summary = page.locator("#summary");
    this.problem = page.locator("#problem");
    this.atLeast = page.getByRole("textbox", { name: "Chance of at least" });
    this.stop = page.getByRole("button", { name: "Stop" });
  }

  async open(address = this.url) {
    await this.page.goto(address);
    await this.answered();
  }

  async answered() {
    await expect(
      this.page.locator('#results[data-state="fresh"][aria-busy="false"]'),
    ).toBeVisible();
  }

  async ask(text: string) {
    await this.editor.fill(text);
    await this.answered();
  }

  /** What the editor holds, as far as it is drawn. */
  text() {
    return this.editor.evaluate((source) =>
      [...source.querySelectorAll(".cm-line")]
        .map((line) => (line.querySelector(".cm-placeholder") ? "" : line.textContent))
        .join("\n"),
    );
  }

  async expectText(text: string) {
    await expect.poll(() => this.text()).toBe(text);
  }

  async choose(radio: string) {
    await this.page.getByRole("radio", { name: radio }).check();
  }

  parameter(name: string) {
    return this.page.getByRole("textbox", { name: `@${name}` });
  }

  /** One for each roll. Compare it with a list, which waits while an older result has more. */
  statistic(name: string) {
    return this.summary.locator(`dt:text-is("${name}") + dd`);
  }

  /** The cells beside a total, in every table that has it. */
  row(total: string) {
    return this.page.locator(`tbody th:text-is("${total}") ~ td`);
  }

  /** The address, once it has caught up with the last edit. */
  async address() {
    await expect(async () => {
      const [hash, shown] = await this.page.evaluate(
        () => [location.hash, sessionStorage.getItem("pipsum.shown")] as const,
      );
      expect(String(inflateSync(Buffer.from(hash.slice(4), "base64url"))).trim()).toBe(shown);
    }).toPass();
    return this.page.evaluate(() => location.href);
  }

  press(button: string) {
    return this.page.getByRole("button", { name: button, exact: true }).click();
  }

  /** The file that a button gives. */
  async saved(button: string) {
    const started = this.page.waitForEvent("download");
    await this.press(button);
    const file = await started;
    const path = await file.path();
    return { name: file.suggestedFilename(), path, bytes: await readFile(path) };
  }

  async download(format: "CSV" | "SVG") {
    return String((await this.saved(`Download ${format}`)).bytes);
  }

  openFile(name: string, buffer: Buffer) {
    return this.page.locator("#file-picker").setInputFiles({ name, mimeType: "", buffer });
  }
}

/** Every test also checks that the page raises no error and asks nothing of any other place. */
export const test = base.extend<{ app: App }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern for dependencies.
    async ({}, use) => {
      const server = await serve();
      await use(server.url);
      await server.close();
    },
    { scope: "worker" },
  ],
  async app({ page, site }, use) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(site) && !url.startsWith("blob:")) faults.push(url);
    });
    const app = new App(page, site);
    await app.open();
    await use(app);
    expect(faults).toEqual([]);
  },
});

export { expect };
