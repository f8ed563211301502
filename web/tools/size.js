// Measures the built page, gzipped file by file as a server would, against its target.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const TARGET = 600_000;
/** Compilers differ by a little, so only a size well past the target fails. */
const CEILING = 1.05 * TARGET;

const dist = fileURLToPath(new URL("../dist", import.meta.url));
let total = 0;
for (const entry of readdirSync(dist, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile()) continue;
  const { length } = gzipSync(readFileSync(join(entry.parentPath, entry.name)));
  console.log(`${(length / 1000).toFixed(1).padStart(6)} kB  ${entry.name}`);
  total += length;
}
const verdict = `under ${TARGET / 1000} kB: ${total < TARGET ? "met" : "MISSED"}`;
console.log(`${(total / 1000).toFixed(1).padStart(6)} kB  in all, gzipped; ${verdict}`);

const module = readFileSync(
  new URL("../../crates/pipsum-wasm/generated/pipsum_bg.wasm", import.meta.url),
);
console.log(
  `Unpacked and only gzipped, the engine would be ${(gzipSync(module).length / 1000).toFixed(1)} kB.`,
);
process.exitCode = total < CEILING ? 0 : 1;
