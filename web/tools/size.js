// Fails if the built page, gzipped file by file as a server would, is over its budget.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const BUDGET = 600_000;

const dist = fileURLToPath(new URL("../dist", import.meta.url));
let total = 0;
for (const entry of readdirSync(dist, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile()) continue;
  const { length } = gzipSync(readFileSync(join(entry.parentPath, entry.name)));
  console.log(`${(length / 1000).toFixed(1).padStart(6)} kB  ${entry.name}`);
  total += length;
}
console.log(
  `${(total / 1000).toFixed(1).padStart(6)} kB  in all, gzipped; the budget is ${BUDGET / 1000} kB`,
);
process.exitCode = total < BUDGET ? 0 : 1;
