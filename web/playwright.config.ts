import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tools/browser.js";

// Tests wait on conditions, so long limits cost nothing and spare a loaded machine.
export default defineConfig({
  testDir: "tests",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 45_000 },
  forbidOnly: true,
  reporter: "list",
  // A service worker would hide requests from the tests that intercept them.
  use: { launchOptions, serviceWorkers: "block" },
});
