// What the tests and the benchmark share: the browsers, and the built page on localhost.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { preview } from "vite";

/** @param {string[]} names */
function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** With no Chromium named by `CHROMIUM` or on the path, Playwright looks for its own. */
export const launchOptions = {
  executablePath:
    process.env.CHROMIUM || findProgram("chromium", "chromium-browser", "google-chrome"),
  args: ["--disable-gpu", "--disable-quic"],
};

export const firefoxPath = process.env.FIREFOX || findProgram("firefox-esr", "firefox");

/**
 * Serves a built page on a free port, under a path that the build knows nothing of.
 * @param {import("vite").Plugin[]} plugins
 */
export async function serve(outDir = "dist", plugins = []) {
  const server = await preview({
    root: fileURLToPath(new URL("..", import.meta.url)),
    configFile: false,
    plugins,
    base: "/any/path/",
    build: { outDir },
    appType: "mpa",
    preview: { host: "127.0.0.1", port: 0 },
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}
