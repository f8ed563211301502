// Runs one task at a time, away from the page's thread.

import { start } from "../../../crates/pipsum-wasm/js/engine.js";
import { InputError, PipsumError } from "../../../crates/pipsum-wasm/js/errors.js";
import { onProgress } from "../../../crates/pipsum-wasm/js/host.js";
import type { Problem } from "./model";
import { allow, type Tasks, tasks } from "./tasks";

export type Order =
  { module: WebAssembly.Module } | { task: keyof Tasks; args: unknown[]; seconds: number };
export type Reply = { progress: number | undefined } | { result: unknown } | { problem: Problem };

const PROGRESS_MS = 100;

const reply = (message: Reply) => postMessage(message);

let reported = 0;
onProgress((progress) => {
  if (performance.now() - reported < PROGRESS_MS) return;
  reported = performance.now();
  reply({ progress });
});

addEventListener("message", ({ data: order }: MessageEvent<Order>) => {
  if ("module" in order) return start(order.module);
  allow(order.seconds);
  try {
    reply({ result: (tasks[order.task] as (...args: unknown[]) => unknown)(...order.args) });
  } catch (error) {
    // Anything else reaches the page as an error event, and it replaces this worker.
    if (!(error instanceof PipsumError)) throw error;
    reply({ problem: { ...error, message: error.message, isInput: error instanceof InputError } });
  }
});
