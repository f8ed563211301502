// Measures the page in Chromium against its targets. Build it first.
//
//   npm run bench                   from a keystroke to the chart
//   npm run bench -- PROGRAMS       also the engine against one native thread
//
// PROGRAMS has a JSON object on each line, with an `id` and an AnyDice program as `stdin`. The native
// side is target/release/pipsum, or the program that PIPSUM names.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { launchOptions, serve } from "./browser.js";

const KEYSTROKE_MS = 50;
const SLOWDOWN = 2;
const KEYSTROKES = 11;
const RUNS = 3;
const ROLLS = [
  "3d6",
  "4d6kh3",
  "2d20kh1 + 5",
  "8d6! + 2d8",
  "10d10>=8",
  "100d6",
  "4d6kh3\n3d6\n2d6 + 6",
  "repeat(2, let r = d20; if r == 20 then 4d6+4 else if r > 1 and r+7 >= 16 then 2d6+4 else 0)",
];

/** @typedef {import("@playwright/test").Page} Page */

/** @param {string} path */
const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
/** @param {number[]} values */
const geometricMean = (values) =>
  Math.exp(values.reduce((sum, x) => sum + Math.log(x), 0) / values.length);

/** @param {boolean} isMet */
function verdict(isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? "met" : "MISSED";
}

/**
 * In the page: the time from the next key's event to the end of the frame that paints a new chart.
 * @returns {{time: Promise<number>}}
 */
function watchNextKey() {
  const chart = /** @type {Element} */ (document.querySelector(".plot"));
  let pressed = 0;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true });
  const time = new Promise((done) => {
    new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - pressed)));
    }).observe(chart, { childList: true });
  });
  return { time };
}

/** @param {Page} page */
async function keystrokes(page) {
  const editor = page.getByRole("textbox").first();
  const settled = () => page.waitForSelector('#results[data-state="fresh"][aria-busy="false"]');
  console.log(
    `| Roll | Keystroke to chart, median | Slowest | Under ${KEYSTROKE_MS} ms |\n|---|---|---|---|`,
  );
  for (const roll of ROLLS) {
    const times = [];
    await editor.fill(`${roll} + 0`);
    for (let stroke = 1; stroke <= KEYSTROKES; stroke++) {
      await settled();
      await editor.press("Shift+ArrowLeft");
      const watch = await page.evaluateHandle(watchNextKey);
      await page.keyboard.press(String(stroke % 10));
      times.push(await watch.evaluate(({ time }) => time));
    }
    const [usual, slowest] = [median(times), Math.max(...times)];
    const name = roll.replaceAll("\n", "`, `");
    console.log(
      `| \`${name}\` | ${usual.toFixed(0)} ms | ${slowest.toFixed(0)} ms | ${verdict(usual < KEYSTROKE_MS)} |`,
    );
  }
}

/** The best time of the whole process, and what it prints. @param {string} input */
function native(input) {
  const binary = process.env.PIPSUM ?? inRepository("target/release/pipsum");
  const args = ["run", "-", "--format", "json", "--threads", "1"];
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    spawnSync(binary, args, { input, stdio: ["pipe", "ignore", "ignore"] });
    return performance.now() - start;
  });
  const { stdout, error } = spawnSync(binary, args, {
    input,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  if (error) throw error;
  return { time: Math.min(...times), json: stdout };
}

/** The sum of the outputs' means, which two engines must agree on. @param {string} json */
function digest(json) {
  /** @type {import("../../crates/pipsum-wasm/js/public.js").Table[]} */
  const outputs = JSON.parse(json).outputs;
  return outputs
    .flatMap(({ rows }) => rows)
    .reduce((sum, { total, p }) => sum + Math.abs(Number(total)) * p, 0);
}

/** @param {Page} page @param {string} file */
async function programs(page, file) {
  await page.route("**/engine/**", (route) => {
    const [, path] = route.request().url().split("/engine/");
    return route.fulfill({ path: inRepository(`crates/pipsum-wasm/${path}`) });
  });
  const engine = await page.evaluateHandle(async () => {
    const loaded = await import(new URL("engine/js/engine.js", location.href).href);
    loaded.start(await WebAssembly.compileStreaming(fetch("engine/generated/pipsum_bg.wasm")));
    return loaded;
  });
  /** @type {{id: string, first: number, wasm: number, native: number}[]} */
  const results = [];
  for (const line of readFileSync(file, "utf8").split("\n").filter(Boolean)) {
    const { id, stdin } = JSON.parse(line);
    const ours = await engine.evaluate(
      ({ render }, { stdin, RUNS }) => {
        let json = "";
        const times = Array.from({ length: RUNS }, () => {
          const start = performance.now();
          json = render({ question: "run", sources: [stdin] });
          return performance.now() - start;
        });
        return { first: times[0] ?? 0, time: Math.min(...times), json };
      },
      { stdin, RUNS },
    );
    // Starting a process takes longer as this one grows, so it is timed afresh.
    const [startUp, theirs] = [native("output 1").time, native(stdin)];
    if (!(Math.abs(digest(ours.json) - digest(theirs.json)) <= 1e-9 * digest(theirs.json))) {
      throw new Error(`the answers to ${id} disagree`);
    }
    results.push({ id, first: ours.first, wasm: ours.time, native: theirs.time - startUp });
  }

  // Below a millisecond, the start of the process and the browser's coarse clock drown a time.
  const timed = results.filter((result) => Math.min(result.native, result.wasm) >= 1);
  const ratios = timed.map((result) => result.wasm / result.native);
  /** @param {"first" | "wasm" | "native"} key */
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  const [overall, usual] = [sum("wasm") / sum("native"), geometricMean(ratios)];
  console.log(
    `\n${results.length} programs: ${sum("wasm").toFixed(0)} ms against ${sum("native").toFixed(0)} ms native.`,
  );
  console.log(`In all: ${overall.toFixed(2)}x, ${verdict(overall <= SLOWDOWN)}.`);
  console.log(`In all, on first runs: ${(sum("first") / sum("native")).toFixed(2)}x.`);
  console.log(
    `Geometric mean of the ${timed.length} over 1 ms: ${usual.toFixed(2)}x, ${verdict(usual <= SLOWDOWN)}.`,
  );
  for (const { id, wasm, native } of timed.filter(
    (result) => result.wasm > SLOWDOWN * result.native,
  )) {
    console.log(`Past ${SLOWDOWN}x: ${id}, ${wasm.toFixed(1)} ms against ${native.toFixed(1)} ms.`);
  }
}

const [file] = process.argv.slice(2);
const server = await serve();
const browser = await chromium.launch(launchOptions);
try {
  // A service worker would take the requests for the engine before `page.route` sees them.
  const page = await browser.newPage({ serviceWorkers: "block" });
  await page.goto(server.url);
  await keystrokes(page);
  if (file) await programs(page, resolve(process.env.INIT_CWD ?? ".", file));
} finally {
  await browser.close();
  await server.close();
}
