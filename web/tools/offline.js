// A build step that writes the service worker, with the list of this release's files.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";

const NAME = "service-worker.js";

/** @param {string} site The folder of the built page. */
export function writeServiceWorker(site) {
  const paths = readdirSync(site, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== NAME)
    .map((entry) => relative(site, join(entry.parentPath, entry.name)).replaceAll("\\", "/"))
    .sort();
  const hash = createHash("sha256");
  for (const path of paths) hash.update(path).update(readFileSync(join(site, path)));
  const files = paths.map((path) => (path === "index.html" ? "./" : path));
  const release = JSON.stringify({ id: hash.digest("hex").slice(0, 16), files });
  const code = readFileSync(new URL(`../src/offline/${NAME}`, import.meta.url), "utf8");
  writeFileSync(join(site, NAME), `const RELEASE = ${release};\n${code}`);
}

/** @returns {import("vite").Plugin} */
export function offline() {
  return { name: "offline", writeBundle: ({ dir = "dist" }) => writeServiceWorker(dir) };
}
