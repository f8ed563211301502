// Says why there is no answer, underlines the place, and offers a way on.

import type { Edit } from "../../../crates/pipsum-wasm/js/public";
import type { Editor } from "../editor/editor";
import { type Calculation, STOPPED } from "../engine/calculation";
import type { Problem } from "../engine/model";
import type { Language, State } from "../state/state";
import { button, byId, element, fill, sentence, whenChanged } from "./dom";
import { shortNames } from "./names";
import { secondTries } from "./retry";
import { samplingOffers } from "./sampling";

const OFFERS: Record<Language, string> = {
  anydice: "Run it as an AnyDice program",
  notation: "Read it as dice notation",
};

/** The other language, if the text fails in this one and seems to be written in that. */
export function likelierLanguage(
  state: State,
  { inspection, overview }: Calculation,
): Language | undefined {
  if (!overview.problem?.isInput || !inspection.result) return undefined;
  const likelier = inspection.result.isProgram ? "anydice" : "notation";
  return likelier === state.language ? undefined : likelier;
}

function describe({ start, end, replacement }: Edit, text: string): string {
  const old = text.slice(start, end);
  const [before, after] = shortNames([old.trim(), replacement.trim()]).map((it) => `\`${it}\``);
  if (!old.trim() && !replacement.trim()) return replacement ? "Add a space" : "Remove the space";
  if (!old.trim()) return `Insert ${after}`;
  if (!replacement.trim()) return `Remove ${before}`;
  if (before !== after) return `Replace ${before} with ${after}`;
  return `${replacement.length > old.length ? "Put spaces" : "Remove the spaces"} around ${after}`;
}

/** A button that makes one of the engine's proposed edits. */
function proposal(edit: Edit, state: State, editor: Editor): HTMLElement {
  const made = button("", () => {
    editor.focus();
    editor.change(edit, edit.replacement);
  });
  made.classList.add("primary");
  fill(made, sentence(describe(edit, state.text)));
  return made;
}

export function problemView(
  editor: Editor,
  calculation: Calculation,
  edit: (part: Partial<State>) => void,
) {
  const box = byId("problem");
  const draw = whenChanged((problem: Problem | undefined, state: State, other?: Language) => {
    const range = problem?.span;
    editor.underline(range);
    box.hidden = !problem;
    if (!problem) return fill(box, []);

    const { help } = problem;
    const place =
      range && button(`Line ${editor.lineAt(range.start)}`, () => editor.focus(range.start));
    place?.classList.add("place");
    const calls = [...new Set(problem.calls)].map((name) => `\`${name}\``).join(", called from ");
    const ways = [
      ...(other ? [button(OFFERS[other], () => edit({ language: other }))] : []),
      ...samplingOffers(problem, state, edit),
      ...secondTries(problem, calculation),
    ];
    // The button goes away with the problem, and would take the focus with it.
    for (const way of ways) way.addEventListener("click", () => editor.focus());
    box.classList.toggle("bad", problem !== STOPPED);
    fill(box, [
      element(
        "p",
        { class: "cause" },
        place,
        place && element("span", { class: "unseen" }, ":"),
        " ",
        ...sentence(problem.message),
      ),
      calls && element("p", {}, ...sentence(`in ${calls}`)),
      help && element("p", {}, ...sentence(help)),
      ...(problem.edits ?? []).map((change) => proposal(change, state, editor)),
      ...ways,
    ]);
  });
  return (state: State) => draw(calculation.problem, state, likelierLanguage(state, calculation));
}
