// The guide under the editor, whose examples open with a click.

import { GUIDE, type GuideEntry, ROLL_MARKS } from "../guide";
import { BLANK, type Language, type State } from "../state/state";
import { button, byId, element, fill, whenChanged } from "./dom";

const ON_ROLLING =
  "Roll, beside each line in the summary, throws its dice once. A game is played move by move, with the best choices.";

function list(entries: GuideEntry[], term: (code: HTMLElement, entry: GuideEntry) => HTMLElement) {
  const items = entries.flatMap((entry) => [
    element("dt", {}, term(element("code", {}, entry[0]), entry)),
    element("dd", {}, entry[1]),
  ]);
  return element("dl", {}, ...items);
}

export function guideView(open: (example: State) => void): (language: Language) => void {
  return whenChanged((language: Language) => {
    const opener = (code: HTMLElement, [text, , settings]: GuideEntry) => {
      const made = button("", () => open({ ...BLANK, language, text, ...settings }));
      made.append(code);
      return made;
    };
    const topics = Object.entries(GUIDE[language]).flatMap(([title, entries]) => [
      element("h2", {}, title),
      list(entries, opener),
    ]);
    const rolling = [
      element("h2", {}, "Rolling the dice"),
      element("p", {}, ON_ROLLING),
      list(ROLL_MARKS, (code) => code),
    ];
    fill(byId("guide-entries"), [...topics, ...(language === "notation" ? rolling : [])]);
  });
}
