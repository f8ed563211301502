// Holds the state, and joins the editor, the address, the engine and the views.

import { Editor } from "./editor/editor";
import { Calculation } from "./engine/calculation";
import { OPENING } from "./examples";
import { keepForOffline } from "./offline/register";
import { readAddress, writeAddress } from "./state/address";
import { Desk } from "./state/desk";
import { listDrafts, migrateSingleDraft } from "./state/drafts";
import { FileError, textOf } from "./state/files";
import { LinkError } from "./state/link";
import { BLANK, type State, sameState } from "./state/state";
import { forgetExample, offerExamples, saveFile } from "./view/actions";
import { announce, followKeyboard } from "./view/announce";
import { Controls } from "./view/controls";
import { byId, whenChanged } from "./view/dom";
import { draftsView } from "./view/drafts";
import { likelierLanguage, problemView } from "./view/problem";
import { saveChart, showResults } from "./view/results";
import { offerLink } from "./view/share";
import { workView } from "./view/work";

let state = BLANK;
/** Whether the last change was a paste or a file, which may switch the language. */
let wasPasted = false;

const calculation = new Calculation(state, onOutcome);
const editor = new Editor({
  onEdit: (text, isPaste) => edit({ text }, isPaste),
  onRestore(restored) {
    show(restored);
    desk.open(state);
    void writeAddress(state);
  },
});
const desk = new Desk(() => showDrafts());
const showDrafts = draftsView(desk, {
  open,
  openFile,
  current: () => [state, calculation.inspection.result?.parameters ?? []],
});
const controls = new Controls((part) => edit(part(state)));
const showProblem = problemView(editor, calculation, (language) => edit({ language }));
const showWork = workView(calculation, () => editor.focus());
const saveNewFile = whenChanged(saveFile);

function warn(message: string): void {
  byId("open-message").textContent = message;
  byId("open-message").hidden = !message;
}

function show(next: State, isPaste = false): void {
  state = next;
  wasPasted = isPaste;
  warn("");
  forgetExample();
  editor.readAs(state);
  controls.show(state);
  calculation.update(state);
}

function edit(part: Partial<State>, isPaste = false): void {
  // A damaged link stays in the history.
  const isNewEntry = !byId("open-message").hidden;
  show({ ...state, ...part }, isPaste);
  desk.save(state, "text" in part);
  void writeAddress(state, isNewEntry);
}

/** Puts another text on the page, in a way that Undo takes back. */
function replace(given: State, isPaste = false): void {
  // The editor has one kind of line end, and the engine's positions must agree with it.
  const next = { ...given, text: given.text.replace(/\r\n?/g, "\n") };
  if (!sameState(next, state)) editor.replace(next, state === BLANK ? undefined : state);
  show(next, isPaste);
}

function open(next: State, draftId?: string): void {
  replace(next);
  desk.open(state, draftId);
  void writeAddress(state, true);
}

async function openFile(file: File): Promise<void> {
  try {
    replace({ ...BLANK, text: await textOf(file) }, true);
    desk.start(state, file.name.replace(/\.\w+$/, ""));
    void writeAddress(state, true);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    warn(error.message);
  }
}

function onOutcome(): void {
  if (wasPasted && likelierLanguage(state, calculation) === "anydice") {
    edit({ language: "anydice" });
    return;
  }
  showWork();
  saveNewFile(calculation.file.result);
  const names = calculation.inspection.result?.parameters;
  if (names) controls.showParameters(state, names, calculation.problem?.parameter);
  showProblem(state);
  showResults(state, calculation);
  announce(calculation);
}

async function openAddress(): Promise<void> {
  const migrated = migrateSingleDraft();
  const draft = migrated ?? listDrafts()[0]?.state;
  try {
    replace((await readAddress()) ?? draft ?? OPENING);
    void writeAddress(state);
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    replace(draft ?? OPENING);
    warn(`${error.message} ${draft ? "Your last draft" : "An example"} is shown instead.`);
  }
  desk.open(state);
}

offerExamples(open);
offerLink(() => state);
byId("download-csv").addEventListener("click", () => calculation.downloadCsv());
byId("download-svg").addEventListener("click", saveChart);
addEventListener("hashchange", openAddress);
followKeyboard();
void openAddress();
void keepForOffline();
