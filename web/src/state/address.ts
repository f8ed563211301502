// Keeps the state in the address.

import { attempt } from "./attempt";
import { fromFragment, toFragment } from "./link";
import { fromStored, type State, toStored } from "./state";

/** This tab's last state. The address lags behind it. */
const SHOWN = "pipsum.shown";
/** Whether storage refused that state as a draft. Each entry of the history says so of its own. */
const UNSAVED = "pipsum.unsaved";
/** Changing the address keeps the browser busy, so after an edit the chart goes first. */
const LAG_MS = 100;
const RETRY_MS = 1000;

let latest: State | undefined;
/** The address as last read or written. Any other is a link that is yet to be opened. */
let known = location.href;
let owesHistoryEntry = false;
let catchUp: (() => void) | undefined;
let isReloading = performance
  .getEntriesByType("navigation")
  .some((entry) => (entry as PerformanceNavigationTiming).type === "reload");

/** The state in the address, if it has one. Throws a `LinkError`. */
export async function readAddress(): Promise<{ state?: State; wasUnsaved: boolean }> {
  latest = undefined;
  known = location.href;
  const shown = attempt(() => fromStored(JSON.parse(sessionStorage.getItem(SHOWN) ?? "")));
  attempt(() => sessionStorage.removeItem(SHOWN));
  const resumed = isReloading ? shown : undefined;
  isReloading = false;
  if (resumed) return { state: resumed, wasUnsaved: sessionStorage.getItem(UNSAVED) === "true" };
  const wasUnsaved = history.state?.isUnsaved === true;
  const state = location.hash ? await fromFragment(location.hash.slice(1)) : undefined;
  return { state, wasUnsaved };
}

export async function linkTo(state: State): Promise<string> {
  return new URL(`#${await toFragment(state)}`, location.href).href;
}

/** With `isNewEntry`, the Back button returns to what was there before. */
export async function writeAddress(
  state: State,
  { isNewEntry = false, isUnsaved = false },
): Promise<void> {
  if (isNewEntry) catchUp?.();
  latest = state;
  owesHistoryEntry ||= isNewEntry;
  attempt(() => {
    // If there is no room for the new state, the old one must not stay.
    sessionStorage.removeItem(SHOWN);
    sessionStorage.setItem(SHOWN, JSON.stringify(toStored(state)));
    sessionStorage.setItem(UNSAVED, String(isUnsaved));
  });
  const link = await linkTo(state);
  const write = () => {
    if (latest !== state || location.href !== known) return;
    attempt(() =>
      history[owesHistoryEntry ? "pushState" : "replaceState"]({ isUnsaved }, "", link),
    );
    known = location.href;
    if (known !== link) {
      setTimeout(write, RETRY_MS);
      return;
    }
    owesHistoryEntry = false;
  };
  catchUp = write;
  if (owesHistoryEntry) write();
  else setTimeout(write, LAG_MS);
}
