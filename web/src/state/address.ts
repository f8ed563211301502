// Keeps the state in the address.

import { attempt } from "./attempt";
import { fromFragment, toFragment } from "./link";
import { fromStored, type State, toStored } from "./state";

/** This tab's last state. The address lags behind it. */
const SHOWN = "pipsum.shown";
/** Changing the address keeps the browser busy, so after an edit the chart goes first. */
const LAG_MS = 100;
const RETRY_MS = 1000;

let latest: State | undefined;
let owesHistoryEntry = false;
let catchUp: (() => void) | undefined;
let isReloading = performance
  .getEntriesByType("navigation")
  .some((entry) => (entry as PerformanceNavigationTiming).type === "reload");

/** The state in the address, if it has one. Throws a `LinkError`. */
export async function readAddress(): Promise<State | undefined> {
  latest = undefined;
  const shown = attempt(() => fromStored(JSON.parse(sessionStorage.getItem(SHOWN) ?? "")));
  attempt(() => sessionStorage.removeItem(SHOWN));
  const resumed = isReloading ? shown : undefined;
  isReloading = false;
  return resumed ?? (location.hash ? await fromFragment(location.hash.slice(1)) : undefined);
}

export async function linkTo(state: State): Promise<string> {
  return new URL(`#${await toFragment(state)}`, location.href).href;
}

/** With `isNewEntry`, the Back button returns to what was there before. */
export async function writeAddress(state: State, isNewEntry = false): Promise<void> {
  if (isNewEntry) catchUp?.();
  latest = state;
  owesHistoryEntry ||= isNewEntry;
  attempt(() => {
    // If there is no room for the new state, the old one must not stay.
    sessionStorage.removeItem(SHOWN);
    sessionStorage.setItem(SHOWN, JSON.stringify(toStored(state)));
  });
  const link = await linkTo(state);
  const write = () => {
    if (latest !== state) return;
    attempt(() => history[owesHistoryEntry ? "pushState" : "replaceState"](null, "", link));
    if (location.href !== link) {
      setTimeout(write, RETRY_MS);
      return;
    }
    owesHistoryEntry = false;
  };
  catchUp = write;
  if (owesHistoryEntry) write();
  else setTimeout(write, LAG_MS);
}
