// Finds a Rust that can compile to WebAssembly, or sets one up.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

export const crate = fileURLToPath(new URL(".", import.meta.url));
const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
const condaPrefix = join(cache, "pipsum", `rust-wasm-${CONDA_RUST}`);

/** @param {NodeJS.ProcessEnv} env */
function hasTarget(env) {
  const args = ["--print", "target-libdir", "--target", TARGET];
  const { status, stdout } = spawnSync("rustc", args, { env, encoding: "utf8" });
  return status === 0 && existsSync(stdout.trim());
}

/** An environment whose Rust can compile to WebAssembly, set up if there is none. */
function toolchain() {
  const own = process.env;
  const conda = { ...own, PATH: join(condaPrefix, "bin") + delimiter + own.PATH };
  const ready = [own, conda].find(hasTarget);
  if (ready) return ready;

  console.error(`Setting up Rust's ${TARGET} target.`);
  spawnSync("rustup", ["target", "add", TARGET], { stdio: ["ignore", 2, 2] });
  if (hasTarget(own)) return own;

  const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
  const create = ["create", "-qy", "-p", condaPrefix, "-c", "conda-forge", ...packages];
  spawnSync("micromamba", create, { stdio: ["ignore", 2, 2] });
  if (hasTarget(conda)) return conda;

  console.error(`No Rust with the ${TARGET} target could be set up. Install rustup or micromamba.`);
  process.exit(1);
}

// Flags from outside would replace those of .cargo/config.toml, the stack size among them.
const env = { ...toolchain(), RUSTFLAGS: undefined, CARGO_TARGET_DIR: join(crate, "target") };

/** Prints only to standard error, since `npm pack` has standard output. @param {string[]} args */
export function cargo(args) {
  execFileSync("cargo", ["--locked", ...args], { cwd: crate, env, stdio: ["ignore", 2, 2] });
}
