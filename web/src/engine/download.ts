// Fetches and compiles the engine once, for the worker and the editor alike.

import engineUrl from "../../../crates/pipsum-wasm/generated/pipsum_bg.wasm?url";

/** A slow download goes on for as long as it needs. One that is silent this long has stalled. */
const STALL_MS = 15_000;
const RESTART = Symbol("restart");

let compiling: Promise<WebAssembly.Module> | undefined;
let current: AbortController | undefined;
let announceArrival: (module: WebAssembly.Module) => void;

/** Waits through any failed attempts, and starts none. */
export const engineArrival = new Promise<WebAssembly.Module>((resolve) => {
  announceArrival = resolve;
});

/** After a failure, the next call tries again. */
export function engineModule(): Promise<WebAssembly.Module> {
  if (!compiling) {
    // Not `compileStreaming`, which fails where a server gives .wasm files the wrong type.
    compiling = download().then((bytes) => WebAssembly.compile(bytes));
    compiling.then(announceArrival, () => {
      compiling = undefined;
    });
  }
  return compiling;
}

/** Begins a download that is under way afresh. Those who wait for it go on waiting. */
export function restartDownload(): void {
  current?.abort(RESTART);
}

async function download(): Promise<ArrayBuffer> {
  const attempt = new AbortController();
  current = attempt;
  const watch = () => setTimeout(() => attempt.abort(), STALL_MS);
  let deadline = watch();
  const heartbeat = new TransformStream({
    transform(chunk, output) {
      clearTimeout(deadline);
      deadline = watch();
      output.enqueue(chunk);
    },
  });
  try {
    const { body } = await fetch(engineUrl, { signal: attempt.signal });
    return await new Response(body?.pipeThrough(heartbeat)).arrayBuffer();
  } catch (error) {
    if (attempt.signal.reason === RESTART) return download();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}
