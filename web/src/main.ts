// Holds the state, and joins the editor, the address, the engine and the views.

import { Editor } from "./editor/editor";
import { Calculation } from "./engine/calculation";
import { OPENING } from "./examples";
import { readAddress, readDraft, save, writeAddress } from "./state/keeper";
import { LinkError } from "./state/link";
import { BLANK, type State } from "./state/state";
import { forgetExample, offerExamples, offerLink, saveFile } from "./view/actions";
import { announce } from "./view/announce";
import { Controls } from "./view/controls";
import { byId, whenChanged } from "./view/dom";
import { likelierLanguage, problemView } from "./view/problem";
import { showResults } from "./view/results";
import { workView } from "./view/work";

let state = BLANK;
/** Whether the last change was a paste, which may switch the language. */
let wasPasted = false;

const calculation = new Calculation(state, onOutcome);
const editor = new Editor((text, isPaste) => edit({ text }, { isPaste }));
const controls = new Controls((part) => edit(part(state)));
const showProblem = problemView(editor, calculation, (language) => edit({ language }));
const showWork = workView(calculation, () => editor.focus());
const saveNewFile = whenChanged(saveFile);

function show(next: State, linkMessage = ""): void {
  // The editor has one kind of line end, and the engine's positions must agree with it.
  state = { ...next, text: next.text.replace(/\r\n?/g, "\n") };
  byId("link-message").textContent = linkMessage;
  byId("link-message").hidden = !linkMessage;
  forgetExample();
  editor.show(state.text, state.language);
  controls.show(state);
  calculation.update(state);
}

function edit(part: Partial<State>, { isPaste = false, isNewEntry = false } = {}): void {
  wasPasted = isPaste;
  const wasDamaged = !byId("link-message").hidden;
  show({ ...state, ...part });
  save(state, isNewEntry || wasDamaged);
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

/** Opening a link leaves the draft alone until the first edit. */
async function open(): Promise<void> {
  wasPasted = false;
  try {
    show((await readAddress()) ?? readDraft() ?? OPENING);
    await writeAddress(state);
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    const draft = readDraft();
    show(
      draft ?? OPENING,
      `${error.message} ${draft ? "Your last draft" : "An example"} is shown instead.`,
    );
  }
}

offerExamples((example) => edit(example, { isNewEntry: true }));
offerLink(() => state);
byId("download-csv").addEventListener("click", () => calculation.download("csv"));
byId("download-svg").addEventListener("click", () => calculation.download("svg"));
addEventListener("hashchange", open);
void open();
