// Compiles the engine to WebAssembly and writes it, with its bindings, to generated/.

import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { cargo, crate, TARGET } from "./toolchain.js";

/** @param {string} path */
function modified(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

const compiled = join(crate, "target", TARGET, "wasm", "pipsum_wasm.wasm");
const generated = join(crate, "generated");
cargo(["build", "--profile", "wasm", "--target", TARGET]);
const inputs = [compiled, join(crate, "tools", "src", "main.rs")];
if (Math.max(...inputs.map(modified)) > modified(join(generated, "pipsum_bg.wasm"))) {
  cargo(["run", "--package", "pipsum-wasm-tools", "--", compiled, generated]);
}
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join(crate, "..", "..", licence), join(crate, licence));
}
