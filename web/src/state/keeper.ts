// Keeps the state in the address, and as a draft for the next visit.

import { fromFragment, toFragment } from "./link";
import { fromStored, type State, toStored, VERSION } from "./state";

const DRAFT = "pipsum.draft";
/** Set in this tab while its address is older than its draft. */
const BEHIND = "pipsum.behind";
const RETRY_MS = 1000;

let latest: State | undefined;
let owesHistoryEntry = false;

/** Storage may be forbidden or full and history refuses rapid changes, but the page works on. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function readDraft(): State | undefined {
  return attempt(() => {
    const { version, state } = JSON.parse(localStorage.getItem(DRAFT) ?? "");
    return version === VERSION ? fromStored(state) : undefined;
  });
}

/** The state in the address, if it has one. Throws a `LinkError`. */
export async function readAddress(): Promise<State | undefined> {
  latest = undefined;
  const isBehind = attempt(() => sessionStorage.getItem(BEHIND)) === location.hash;
  const draft = isBehind ? readDraft() : undefined;
  return draft ?? (location.hash ? await fromFragment(location.hash.slice(1)) : undefined);
}

export async function linkTo(state: State): Promise<string> {
  return new URL(`#${await toFragment(state)}`, location.href).href;
}

/** Saves an edit. With `isNewEntry`, the Back button returns to what was there before. */
export function save(state: State, isNewEntry: boolean): void {
  const draft = JSON.stringify({ version: VERSION, state: toStored(state) });
  attempt(() => {
    localStorage.setItem(DRAFT, draft);
    sessionStorage.setItem(BEHIND, location.hash);
  });
  owesHistoryEntry ||= isNewEntry;
  void writeAddress(state);
}

export async function writeAddress(state: State): Promise<void> {
  latest = state;
  const link = await linkTo(state);
  const write = () => {
    if (latest !== state) return;
    attempt(() => history[owesHistoryEntry ? "pushState" : "replaceState"](null, "", link));
    if (location.href !== link) {
      setTimeout(write, RETRY_MS);
      return;
    }
    owesHistoryEntry = false;
    attempt(() => sessionStorage.removeItem(BEHIND));
  };
  write();
}
