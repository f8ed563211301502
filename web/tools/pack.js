// Packs the compiled engine for the page; src/engine/unpack.ts undoes it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cargo } from "../../crates/pipsum-wasm/toolchain.js";
import { join, split } from "../src/engine/streams.js";

const module = readFileSync(
  new URL("../../crates/pipsum-wasm/generated/pipsum_bg.wasm", import.meta.url),
);
const parts = split(module);
if (!module.equals(join(parts))) throw new Error("the engine would not unpack to the same bytes");

const packed = cargo(["run", "--quiet", "--package", "pipsum-wasm-tools", "--bin", "xz"], parts);
mkdirSync(new URL("../generated", import.meta.url), { recursive: true });
writeFileSync(new URL("../generated/engine.bin", import.meta.url), packed);
