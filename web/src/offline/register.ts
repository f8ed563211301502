import { engineArrival } from "../engine/download";

/** Waits for the engine, so that the first answer has the network to itself. */
export async function keepForOffline(): Promise<void> {
  if (!import.meta.env.PROD) return;
  await engineArrival;
  try {
    await navigator.serviceWorker.register("./service-worker.js");
  } catch {
    // Without HTTPS, or in some private windows, the page works but needs the network.
  }
}
