// What heads a roll in the summary: its name, its line in the editor, its reading and its notes.

import type { Heading } from "../engine/model";
import { DIALECTS } from "../state/state";
import { button, type Child, element, remark } from "./dom";
import type { ResultsHost } from "./host";

/** A note on how other programs would read the roll has a button for each of them. */
function noteOf(note: string, host: ResultsHost): HTMLElement {
  const made = remark(note);
  const titles = /(?:^|: )([\w -]+) would read this/.exec(note)?.[1]?.split(" and ") ?? [];
  for (const title of titles) {
    const dialect = DIALECTS.find((name) => name === title.toLowerCase());
    if (dialect)
      made.append(
        " ",
        button(`Read it as ${title} does`, () => host.edit({ dialect })),
      );
  }
  return made;
}

export function identity(heading: Heading, host: ResultsHost, mark: Child, lead = ""): HTMLElement {
  const { label, line, reading, notes } = heading;
  const place = line ? button(`Line ${line}`, () => host.focusLine(line)) : undefined;
  place?.classList.add("place");
  return element(
    "div",
    { class: "identity" },
    element("h3", {}, mark, element("bdi", {}, label)),
    place,
    reading && element("p", { class: "reading" }, lead + reading),
    ...notes.map((note) => noteOf(note, host)),
  );
}
