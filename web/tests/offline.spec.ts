import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import { serve } from "../tools/browser.js";
import { writeServiceWorker } from "../tools/offline.js";
import { App, expect, test } from "./page";

/** Makes the site another release, whose script and engine have other names. */
function releaseAgain(site: string) {
  const assets = readdirSync(join(site, "assets")).filter((name) => /\.(js|wasm)$/.test(name));
  const scripts = assets.filter((name) => name.endsWith(".js")).map((name) => `assets/${name}`);
  for (const file of ["index.html", ...scripts].map((name) => join(site, name))) {
    const text = readFileSync(file, "utf8");
    writeFileSync(
      file,
      assets.reduce((all, name) => all.replaceAll(name, `next-${name}`), text),
    );
  }
  for (const name of assets) {
    renameSync(join(site, "assets", name), join(site, "assets", `next-${name}`));
  }
  writeServiceWorker(site);
}

/** Redirects `x.html` to `x`, as several hosts of static files do. */
const withoutEndings: Plugin = {
  name: "without-endings",
  configurePreviewServer({ middlewares }) {
    middlewares.use(({ url = "" }, response, next) => {
      if (!url.endsWith(".html")) return next();
      response.writeHead(308, { location: url.replace(/\.html$/, "") }).end();
    });
  },
};

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("takes up a new release at once, and runs it with no server", async ({ page }, info) => {
    const site = info.outputPath("site");
    cpSync(new URL("../dist", import.meta.url), site, { recursive: true });
    const server = await serve(site);
    const app = new App(page, server.url);
    const engineInUse = () =>
      page.evaluate(
        () =>
          performance.getEntriesByType("resource").find(({ name }) => name.endsWith(".wasm"))?.name,
      );
    const storedEngines = () =>
      page.evaluate(async () => {
        const lists = (await caches.keys()).map(async (name) => (await caches.open(name)).keys());
        const urls = (await Promise.all(lists)).flat().map(({ url }) => url);
        return urls.filter((url) => url.endsWith(".wasm"));
      });
    await app.open();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    expect(await storedEngines()).toEqual([await engineInUse()]);

    releaseAgain(site);
    await app.open();
    const next = await engineInUse();
    expect(next).toContain("/next-");
    await expect.poll(storedEngines).toEqual([next]);

    await server.close();
    await page.goto(`${app.url}reference/notation.html`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Dice notation");
    await app.open();
    await app.ask("7d8");
    await expect(app.statistic("Mean")).toHaveText(["31.50"]);
    expect(await engineInUse()).toBe(next);
  });

  test("the reference works offline after a host has redirected it", async ({ page }) => {
    const server = await serve("dist", [withoutEndings]);
    await new App(page, server.url).open();
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await page.goto(`${server.url}reference/notation.html`);
    expect(page.url()).toBe(`${server.url}reference/notation`);
    await server.close();
    await page.reload();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Dice notation");
    await page.getByRole("navigation").getByRole("link", { name: "Cookbook" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Cookbook");
  });
});

test("a stalled download of the engine is begun again on request", async ({ app, page }) => {
  await page.route("**/*.wasm", () => undefined, { times: 1 });
  await page.reload();
  await app.stop.click();
  await page.getByRole("button", { name: "Try again" }).click();
  await app.answered();
});

test("a stalled download of the engine is reported after one wait, whatever is typed", async ({
  app,
  page,
}) => {
  await page.clock.install();
  let isStalled = true;
  await page.route("**/*.wasm", (route) => (isStalled ? undefined : route.continue()));
  await page.reload();
  await expect(app.stop).toBeVisible();
  await app.editor.fill("7d8");
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 15_000);
  await expect(app.problem).toContainText("could not be loaded");
  await expect(app.stop).toBeHidden();
  await page.clock.resume();
  isStalled = false;
  await page.getByRole("button", { name: "Try again" }).click();
  await app.answered();
});

test("a browser that is too old is told so", async ({ page, site }) => {
  await page.addInitScript("delete window.CompressionStream");
  await page.goto(site);
  await expect(page.getByRole("alert")).toContainText("Safari 16.4");
  await expect(page.getByRole("main")).toBeHidden();
});

test("the style asks nothing of a browser that the oldest stated ones lack", () => {
  const assets = new URL("../dist/assets/", import.meta.url);
  const sheets = readdirSync(assets).filter((name) => name.endsWith(".css"));
  expect(sheets).toHaveLength(1);
  for (const name of sheets) {
    expect(readFileSync(new URL(name, assets), "utf8")).not.toMatch(
      /:has\(|color-mix\(|light-dark\(/,
    );
  }
});
