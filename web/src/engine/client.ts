// The page's side of the worker: a queue of tasks, cancelling, and recovery.

import { engineModule } from "./download";
import type { Problem } from "./model";
import type { Tasks } from "./tasks";
import type { Order, Reply } from "./worker";
// Inline, so that a new worker needs no network.
import EngineWorker from "./worker?worker&inline";

/** A busy worker cannot hear messages, so cancelling ends it, unless its task ends this soon. */
const GRACE_MS = 20;
/** A healthy worker reports progress many times a second. */
const SILENCE_MS = 60_000;

export const USUAL_SECONDS = 60;

const CRASHED: Problem = {
  message: "the engine ran out of memory or failed, and was restarted",
  help: "ask a smaller question",
};
const NOT_LOADED: Problem = {
  message: "the engine could not be loaded",
  help: "check the connection",
};

export type Outcome<T> = { result: T } | { problem: Problem };

export class Engine {
  /** The share of the current step that is done, where the engine knows it. */
  progress: number | undefined;
  /** The time limit of each task. */
  seconds = USUAL_SECONDS;
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  /** Resolves to nothing if `signal` cancels the task. */
  run<Name extends keyof Tasks>(signal: AbortSignal, task: Name, ...args: Parameters<Tasks[Name]>) {
    // Asked for now, so that all the tasks in the queue share one download, and its failure.
    const loading = engineModule();
    const outcome = this.queue.then(async () => {
      if (signal.aborted) return undefined;
      const worker = await loading.then((module) => this.connect(module)).catch(() => undefined);
      if (signal.aborted) return undefined;
      return worker
        ? this.exchange(worker, { task, args, seconds: this.seconds }, signal)
        : { problem: NOT_LOADED };
    });
    this.queue = outcome;
    return outcome as Promise<Outcome<ReturnType<Tasks[Name]>> | undefined>;
  }

  /** The engine is compiled once, and handed to each new worker. */
  private connect(module: WebAssembly.Module): Worker {
    if (!this.worker) {
      this.worker = new EngineWorker();
      this.worker.postMessage({ module } satisfies Order);
    }
    return this.worker;
  }

  private exchange(worker: Worker, order: Order, signal: AbortSignal) {
    return new Promise<Outcome<unknown> | undefined>((resolve) => {
      let deadline: ReturnType<typeof setTimeout>;
      const finish = (outcome: Outcome<unknown>) => {
        clearTimeout(deadline);
        signal.removeEventListener("abort", cancel);
        worker.onmessage = worker.onmessageerror = worker.onerror = null;
        this.progress = undefined;
        resolve(signal.aborted ? undefined : outcome);
      };
      const discard = () => {
        worker.terminate();
        this.worker = undefined;
        finish({ problem: CRASHED });
      };
      const allow = (milliseconds: number) => {
        clearTimeout(deadline);
        deadline = setTimeout(discard, milliseconds);
      };
      const cancel = () => allow(GRACE_MS);

      signal.addEventListener("abort", cancel);
      worker.onerror = worker.onmessageerror = discard;
      worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
        if (!("progress" in reply)) return finish(reply);
        this.progress = reply.progress;
        if (!signal.aborted) allow(SILENCE_MS);
      };
      allow(SILENCE_MS);
      worker.postMessage(order);
    });
  }
}
