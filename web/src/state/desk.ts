// Which draft this tab's edits go to. It writes only to a draft that it made, or that it opened
// unchanged while no other tab had it. Any other edit starts a new draft.

import { type Draft, listDrafts, newDraft, readDraft, writeDraft } from "./drafts";
import { type State, sameState } from "./state";

export class Desk {
  /** Whether the page holds text of the visitor's own that storage refused. */
  isUnsaved = false;
  private held: Draft | undefined;
  /** Aborting it gives up the lock on the draft, or the wish for one. */
  private tenure = new AbortController();
  /** The request that the browser not clear the drafts when it is short of room. */
  private persistence: Promise<boolean> | undefined;

  constructor(private readonly onChange: () => void) {}

  get draftId(): string | undefined {
    return this.held?.id;
  }

  /**
   * Another state is on the page. If it is one of the drafts, edits go on there. If it is one that
   * storage refused before, storage is tried again.
   */
  open(state: State, { id = "", wasUnsaved = false } = {}): void {
    const isWanted = (draft: Draft) => sameState(draft.state, state) && (!id || draft.id === id);
    this.isUnsaved = false;
    if (!(this.held && isWanted(this.held))) {
      this.release();
      const draft = listDrafts().find(isWanted);
      if (draft) this.resume(draft);
      else if (wasUnsaved) this.start(state);
    }
    this.onChange();
  }

  /** A change of settings alone does not make someone else's text the visitor's own. */
  save(state: State, isNewText: boolean): void {
    const stored = this.held && readDraft(this.held.id);
    if (stored && this.held && sameState(stored.state, this.held.state)) {
      this.write({ ...stored, state, edited: Date.now() });
    } else if ((isNewText || this.isUnsaved) && state.text.trim()) {
      this.start(state);
    } else {
      this.release();
      this.isUnsaved = false;
      this.onChange();
    }
  }

  start(state: State, name = ""): void {
    this.release();
    const draft = newDraft(state, name);
    this.lock(draft);
    this.write(draft);
  }

  private resume(draft: Draft): void {
    this.lock(draft, () => {
      this.held = draft;
      this.onChange();
    });
  }

  private write(draft: Draft): void {
    this.isUnsaved = !writeDraft(draft);
    if (!this.isUnsaved) {
      this.held = draft;
      // Once in a visit, since Firefox puts the question to the visitor.
      this.persistence ??= navigator.storage?.persist?.().catch(() => false);
    }
    this.onChange();
  }

  private release(): void {
    this.tenure.abort();
    this.tenure = new AbortController();
    this.held = undefined;
  }

  /** A page served without HTTPS has no locks, and so never resumes a draft in place. */
  private lock({ id }: Draft, onGranted?: () => void): void {
    const { signal } = this.tenure;
    const hold = async (lock: Lock | null) => {
      if (!lock || signal.aborted) return;
      onGranted?.();
      await new Promise((released) => signal.addEventListener("abort", released));
    };
    // Where storage is forbidden, so are locks.
    navigator.locks?.request(`pipsum.${id}`, { ifAvailable: true }, hold).catch(() => undefined);
  }
}
