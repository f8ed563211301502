// Holds the state, and joins the editor, the address, the engine and the views.

import { Editor } from "./editor/editor";
import { Calculation } from "./engine/calculation";
import type { Overview } from "./engine/model";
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
import { candidatesView } from "./view/candidates";
import { Controls } from "./view/controls";
import { byId, whenChanged } from "./view/dom";
import { draftsView } from "./view/drafts";
import { guideView } from "./view/guide";
import type { ResultsHost } from "./view/host";
import { likelierLanguage, problemView } from "./view/problem";
import { saveChart, seriesLinesOf, showResults } from "./view/results";
import { samplingView } from "./view/sampling";
import { offerLink } from "./view/share";
import { strategiesView } from "./view/strategies";
import { workView } from "./view/work";

type Source = "draft" | "file" | "example" | "link";

let state = BLANK;
/** Whether the last change was a paste or a file, which may switch the language. */
let wasPasted = false;
/** The last text that storage refused. */
let refusedText: string | undefined;

const calculation = new Calculation(state, onOutcome);
const editor = new Editor({
  onEdit: (text, isPaste) => edit({ text }, isPaste),
  onRestore(restored) {
    show(restored);
    desk.open(state, { wasUnsaved: restored.text === refusedText });
    record();
  },
});
const desk = new Desk(() => showDrafts());
const showDrafts = draftsView(desk, {
  open,
  openFile,
  current: () => state,
  retry: () => edit({}),
});
const controls = new Controls((part) => edit(part(state)));
const showProblem = problemView(editor, calculation, edit);
const showWork = workView(byId("work"), calculation, () => editor.focus());
const showStrategyWork = workView(byId("strategy-work"), calculation, () =>
  byId("ask-strategy").focus(),
);
const showStrategies = strategiesView(calculation);
const showCandidates = candidatesView(edit);
const showSampling = samplingView(edit);
const showGuide = guideView((example) => open(example, undefined, "example"));
const resultsHost: ResultsHost = { edit, focusLine: (line) => editor.focusLine(line) };
const tieLines = whenChanged(
  (overview?: Overview) => overview && editor.tie(seriesLinesOf(overview)),
);
const saveCsv = whenChanged((csv?: Blob) => csv && saveFile(csv, "pipsum.csv"));

function warn(message: string): void {
  byId("open-message").textContent = message;
  byId("open-message").hidden = !message;
}

function record(isNewEntry = false): void {
  if (desk.isUnsaved) refusedText = state.text;
  void writeAddress(state, { isNewEntry, isUnsaved: desk.isUnsaved });
}

function show(next: State, isPaste = false): void {
  state = next;
  wasPasted = isPaste;
  warn("");
  forgetExample();
  editor.readAs(state);
  controls.show(state);
  showGuide(state.language);
  calculation.update(state);
}

function edit(part: Partial<State>, isPaste = false): void {
  // A damaged link stays in the history.
  const isNewEntry = !byId("open-message").hidden;
  show({ ...state, ...part }, isPaste);
  desk.save(state, "text" in part);
  record(isNewEntry);
}

/**
 * Puts another text on the page. Undo takes back an example or a link. It never leads from one of
 * the visitor's drafts to another, unless the text that is replaced is stored nowhere.
 */
function replace(given: State, source: Source, draftId = ""): void {
  // The editor has one kind of line end, and the engine's positions must agree with it.
  const next = { ...given, text: given.text.replace(/\r\n?/g, "\n") };
  const isOwn = source === "draft" || source === "file";
  const canReturn = state !== BLANK && (!isOwn || desk.isUnsaved);
  if (desk.draftId) editor.leave(desk.draftId);
  const isResumed = !canReturn && editor.resume(draftId, next.text);
  if (!isResumed && (isOwn || !sameState(next, state)))
    editor.replace(next, canReturn ? state : undefined);
  show(next, source === "file");
}

function open(next: State, id?: string, source: Source = "draft"): void {
  replace(next, source, id);
  desk.open(state, { id });
  record(true);
}

async function openFile(file: File): Promise<void> {
  try {
    replace({ ...BLANK, text: await textOf(file) }, "file");
    desk.start(state, file.name.replace(/\.\w+$/, ""));
    record(true);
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
  const isOnStrategy = calculation.strategies.isPending;
  showWork(calculation.isWorking && !isOnStrategy);
  showStrategyWork(isOnStrategy);
  saveCsv(calculation.file.result);
  const inspection = calculation.inspection.result;
  if (inspection) controls.showInspected(state, inspection, calculation.problem?.parameter);
  showProblem(state);
  showResults(state, calculation, resultsHost);
  showStrategies();
  // While an old answer is on show, so are these parts of it.
  if (calculation.overview.result) showSampling(state.language === "notation" ? state.samples : 0);
  const { search, overview } = calculation;
  if (search.result || overview.result || !calculation.isWorking)
    showCandidates(search.result, state);
  byId("search").inert = !search.result;
  tieLines(calculation.overview.result);
  announce(calculation);
}

async function openAddress(): Promise<void> {
  const migrated = migrateSingleDraft();
  const draft = migrated ?? listDrafts()[0]?.state;
  try {
    const { state: linked, wasUnsaved } = await readAddress();
    replace(linked ?? draft ?? OPENING, "link");
    desk.open(state, { wasUnsaved });
    record();
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    replace(draft ?? OPENING, "link");
    desk.open(state);
    warn(`${error.message} ${draft ? "Your last draft" : "An example"} is shown instead.`);
  }
}

offerExamples((example) => open(example, undefined, "example"));
offerLink(() => state);
byId("download-csv").addEventListener("click", () => calculation.downloadCsv());
byId("download-svg").addEventListener("click", saveChart);
addEventListener("hashchange", openAddress);
followKeyboard();
void openAddress();
void keepForOffline();
