// Compiles the engine to WebAssembly and writes it, with its bindings, to generated/.

import { copyFileSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cargo, crate, TARGET } from "./toolchain.js";

const compiled = join(crate, "target", TARGET, "wasm", "pipsum_wasm.wasm");
const generated = join(crate, "generated");
cargo(["build", "--profile", "wasm", "--target", TARGET]);

// Compared for equality, since Cargo may bring back an older build when the profile changes.
const inputs = [compiled, join(crate, "tools", "src", "main.rs")];
const times = inputs.map((path) => statSync(path).mtimeMs).join();
const stamp = join(generated, "stamp");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== times) {
  cargo(["run", "--package", "pipsum-wasm-tools", "--", compiled, generated]);
  writeFileSync(stamp, times);
}
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join(crate, "..", "..", licence), join(crate, licence));
}
