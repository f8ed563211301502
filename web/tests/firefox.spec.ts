// The main paths once more, in an ordinary Firefox. Puppeteer drives it through WebDriver BiDi,
// since Playwright sends commands that the extended support release lacks.

import { type Browser, launch } from "puppeteer-core";
import { firefoxPath } from "../tools/browser.js";
import { expect, fragmentOf, frozen, test } from "./page";

let browser: Browser;
test.beforeAll(async () => {
  browser = await launch({ browser: "firefox", executablePath: firefoxPath, timeout: 0 });
});
test.afterAll(() => browser.close());

async function newTab() {
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  const shown = (selector: string) =>
    expect.poll(() => page.$$eval(selector, (all) => all.map((each) => each.textContent).join()));
  const visit = async (address: string) => {
    await page.goto("about:blank");
    await page.goto(address);
  };
  return { page, shown, visit };
}

test("Firefox answers, mends a roll, keeps a draft, and opens links and UTF-16", async ({
  site,
}) => {
  const { page, shown, visit } = await newTab();

  await visit(site);
  await shown("#summary").toContain("10.50");
  await page.focus("#source");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type("5d6 drop lowest ");
  await shown("#problem .primary").toContain("drop lowest with dl1");
  await page.click("#problem .primary");
  await shown("#summary").toContain("15.93");
  await shown(".token-modifier").toBe("dl1");
  await page.click("#copy-link");
  await shown("#copy-link").toBe("Copied");

  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await visit(site + frozen.rollLink);
  await shown("#summary").toContain("16/25");
  await visit(site);
  await shown("#source").toContain("5d6dl1");
  await shown("#summary").toContain("15.93");

  await page.$eval(
    "input#file-picker",
    (picker, bytes) => {
      const picked = new DataTransfer();
      picked.items.add(new File([new Uint8Array(bytes)], "wide.dice"));
      picker.files = picked.files;
      picker.dispatchEvent(new Event("change"));
    },
    [...Buffer.from("\ufeff7d8", "utf16le")],
  );
  await shown("#summary").toContain("31.50");
});

test("Firefox searches, advises, plays and estimates, and opens the reference's examples", async ({
  site,
}) => {
  const { page, shown, visit } = await newTab();

  await visit(site + fragmentOf({ text: "set n = 2..6\nfind least distance(d(@n), d4)" }));
  await shown("#drawn").toContain("n = 4");
  await page.click("#candidates tbody tr:last-child");
  await shown("#summary").toContain("1.50");

  await visit(site + fragmentOf({ text: 'def go(r) = best("keep": r, "reroll": d6)\ngo(2)' }));
  await shown(".ranking tbody th").toBe("reroll,keep");
  await page.click("#ask-strategy");
  await shown(".strategy").toContain("reroll");
  await page.click("#roll-0");
  await shown(".moves").toContain("go(2)");

  await visit(site + fragmentOf({ text: "d1000000000 * d1000000000 > 5" }));
  await page.locator("::-p-text(Estimate by sampling)").click();
  await shown("#summary small").toContain(" to 100%");

  await visit(`${site}reference/cookbook.html`);
  await Promise.all([page.waitForNavigation(), page.click(".open a")]);
  await shown("#tables").toContain("18.30");
});
