// Prints the size of the built page: plain, and gzipped file by file as a server would.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

/** @param {string} name @param {number[]} sizes */
function print(name, ...sizes) {
  console.log(...sizes.map((bytes) => `${(bytes / 1000).toFixed(1).padStart(7)} kB `), name);
}

const dist = fileURLToPath(new URL("../dist", import.meta.url));
let [plain, gzipped] = [0, 0];
console.log("     plain     gzipped");
for (const entry of readdirSync(dist, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile()) continue;
  const content = readFileSync(join(entry.parentPath, entry.name));
  const { length } = gzipSync(content);
  print(entry.name, content.length, length);
  plain += content.length;
  gzipped += length;
}
print("in all", plain, gzipped);
