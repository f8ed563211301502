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
import { archiveOf, fileOf } from "../state/files";
import { BLANK, type State } from "../state/state";
import { saveFile } from "./actions";
import { button, byId, element, fill } from "./dom";

const WHEN = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

export interface DraftsHost {
  open(state: State, id?: string): void;
  openFile(file: File): Promise<void>;
  current(): State;
  /** Tries again to store what is on the page. */
  retry(): void;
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
        if (!latest || name === undefined) return;
        if (!writeDraft({ ...latest, name }))
          alert("This browser's storage has no room for the name.");
      }),
      action("Delete", ({ id }) => {
        if (!confirm(`Delete “${title}” for good?`)) return;
        deleteDraft(id);
        if (desk.isUnsaved) host.retry();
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
    host.open({ ...BLANK, language: host.current().language });
    byId("source").focus();
  });
  byId("open-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", async () => {
    const files = [...(picker.files ?? [])];
    // Or choosing the same file again would be no change.
    picker.value = "";
    for (const file of files) await host.openFile(file);
  });
  const shown = () => {
    const name = (desk.draftId && readDraft(desk.draftId)?.name) || "";
    return { name, state: host.current() };
  };
  byId("save-file").addEventListener("click", () => {
    const { stem, ending, text } = fileOf(shown());
    saveFile(new Blob([text]), stem + ending);
  });
  byId("save-all").addEventListener("click", () => {
    const all = [...listDrafts(), ...(desk.isUnsaved ? [shown()] : [])];
    saveFile(archiveOf(all), "pipsum drafts.zip");
  });
  addEventListener("storage", draw);
  return draw;
}
