// The list of drafts, with its buttons for a new one and for files.

import type { Desk } from "../state/desk";
import {
  type Draft,
  deleteDraft,
  listDrafts,
  readDraft,
  titleOf,
  writeDraft,
} from "../state/drafts";
import { fileOf } from "../state/files";
import { BLANK, type State } from "../state/state";
import { button, byId, element, fill } from "./dom";

const WHEN = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

export interface DraftsHost {
  open(state: State, id?: string): void;
  openFile(file: File): void;
  /** What is on the page, and the names of the parameters that it uses. */
  current(): [State, string[]];
}

function download(file: File): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Gives the function that draws the list afresh. */
export function draftsView(desk: Desk, host: DraftsHost): () => void {
  const panel = byId("drafts");
  const list = byId("draft-list");
  const toggle = byId("show-drafts");
  const picker = byId<HTMLInputElement>("file-picker");

  const rowOf = (draft: Draft) => {
    const title = titleOf(draft);
    const action = (verb: string, act: (latest: Draft) => void) => {
      const made = button(verb, () => {
        const latest = readDraft(draft.id);
        if (latest) act(latest);
        draw();
        toggle.focus();
      });
      made.setAttribute("aria-label", `${verb} ${title}`);
      return made;
    };
    const opener = action("Open", ({ state, id }) => {
      setOpen(false);
      host.open(state, id);
    });
    opener.className = "draft";
    fill(opener, [element("bdi", {}, title), element("small", {}, WHEN.format(draft.edited))]);
    return element(
      "li",
      { "aria-current": String(draft.id === desk.draftId) },
      opener,
      action("Rename", ({ id }) => {
        const name = prompt("Name of this draft", title)?.trim();
        // Another tab may have edited it while the question stood.
        const latest = readDraft(id);
        if (latest && name !== undefined) writeDraft({ ...latest, name });
      }),
      action("Delete", ({ id }) => {
        if (confirm(`Delete “${title}” for good?`)) deleteDraft(id);
      }),
    );
  };

  function draw(): void {
    byId("unsaved").hidden = !desk.isUnsaved;
    if (!panel.hidden) fill(list, listDrafts().map(rowOf));
  }

  function setOpen(isOpen: boolean): void {
    panel.hidden = !isOpen;
    toggle.setAttribute("aria-expanded", String(isOpen));
    draw();
  }

  toggle.addEventListener("click", () => setOpen(Boolean(panel.hidden)));
  byId("new-draft").addEventListener("click", () => {
    setOpen(false);
    host.open({ ...BLANK, language: host.current()[0].language });
    byId("source").focus();
  });
  byId("open-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    const [file] = picker.files ?? [];
    if (file) host.openFile(file);
    // Or choosing the same file again would be no change.
    picker.value = "";
  });
  byId("save-file").addEventListener("click", () => {
    const [state, parameters] = host.current();
    const name = (desk.draftId && readDraft(desk.draftId)?.name) || "";
    download(fileOf(state, titleOf({ name, state }), parameters));
  });
  addEventListener("storage", draw);
  return draw;
}
