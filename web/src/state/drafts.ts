// The visitor's drafts in storage. Each has a key of its own, so tabs never write over each other.

import { attempt } from "./attempt";
import { fromStored, type State, toStored, VERSION } from "./state";

const PREFIX = "pipsum.drafts.";
/** Where the first release kept its only draft. */
const SINGLE_DRAFT = "pipsum.draft";
const LONGEST_TITLE = 60;

export interface Draft {
  id: string;
  /** Empty until the visitor gives one. */
  name: string;
  /** When it last changed, in milliseconds since 1970. */
  edited: number;
  state: State;
}

export function newDraft(state: State, name = ""): Draft {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return { id, name, edited: Date.now(), state };
}

/** Its name, or else its first line. */
export function titleOf({ name, state }: Pick<Draft, "name" | "state">): string {
  const firstLine = /[^\s#\\].*/.exec(state.text)?.[0].replace(/[\s\\]+$/, "") ?? "Empty";
  return name || [...firstLine.slice(0, 2 * LONGEST_TITLE)].slice(0, LONGEST_TITLE).join("");
}

/** What cannot be read, such as a later release's draft, stays in storage as it is. */
function read(key: string): Omit<Draft, "id"> | undefined {
  return attempt(() => {
    const { version, name = "", edited = 0, state } = JSON.parse(localStorage.getItem(key) ?? "");
    if (version !== VERSION) return undefined;
    return { name: String(name), edited: Number(edited), state: fromStored(state) };
  });
}

export function readDraft(id: string): Draft | undefined {
  const found = read(PREFIX + id);
  return found && { id, ...found };
}

/** Whether there was room, and leave, to store it. */
export function writeDraft({ id, name, edited, state }: Draft): boolean {
  const stored = JSON.stringify({ version: VERSION, name, edited, state: toStored(state) });
  const isStored = attempt(() => {
    localStorage.setItem(PREFIX + id, stored);
    return true;
  });
  return isStored ?? false;
}

export function deleteDraft(id: string): void {
  attempt(() => localStorage.removeItem(PREFIX + id));
}

/** The latest first. */
export function listDrafts(): Draft[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys
    .flatMap((key) => (key.startsWith(PREFIX) && readDraft(key.slice(PREFIX.length))) || [])
    .sort((a, b) => b.edited - a.edited);
}

/** Moves the first release's draft into the list, and gives it even if there is no room there. */
export function migrateSingleDraft(): State | undefined {
  const state = read(SINGLE_DRAFT)?.state;
  if (state && writeDraft(newDraft(state))) localStorage.removeItem(SINGLE_DRAFT);
  return state;
}
