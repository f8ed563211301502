// The best candidates of a `find`, of which one is drawn.

import type { Search } from "../engine/model";
import { drawnValues } from "../engine/query";
import { lookUp, type State } from "../state/state";
import { byId, element, fill, remark, scroller, whenChanged } from "./dom";
import { grouped } from "./format";

export function candidatesView(edit: (part: Partial<State>) => void) {
  const list = byId("candidates");
  byId("unpick").addEventListener("click", () => edit({ picked: [] }));

  const draw = whenChanged(({ label, names, candidates, notes }: Search) => {
    const rows = candidates.map(({ values, figure }, place) => {
      const picked = names.map((name, at): [string, string] => [name, values[at] ?? ""]);
      const radio = element("input", { type: "radio", name: "candidate" });
      radio.setAttribute("aria-label", picked.map((pair) => pair.join(" = ")).join(", "));
      const row = element(
        "tr",
        {},
        element("th", { scope: "row" }, element("label", {}, radio, String(place + 1))),
        ...[...values, ...(figure ? [grouped(figure)] : [])].map((text) => element("td", {}, text)),
      );
      // The arrow keys click a radio button too.
      row.addEventListener("click", () => edit({ picked }));
      return row;
    });
    const head = ["Rank", ...names, ...(candidates[0]?.figure ? ["Value"] : [])].map((name) =>
      element("th", { scope: "col" }, name),
    );
    const table = element(
      "table",
      { "aria-label": "Candidates" },
      element("thead", {}, element("tr", {}, ...head)),
      element("tbody", {}, ...rows),
    );
    fill(list, [
      element("p", {}, element("code", {}, label)),
      ...notes.map(remark),
      scroller("Candidates", table),
    ]);
  });

  return (search: Search | undefined, state: State) => {
    byId("search").hidden = !search;
    if (!search) return;
    draw(search);
    const drawn = drawnValues(search, state);
    list.querySelectorAll("input").forEach((radio, place) => {
      const { values = [] } = search.candidates[place] ?? {};
      radio.checked = search.names.every((name, at) => lookUp(drawn, name) === values[at]);
    });
    byId("unpick").hidden = !state.picked.length;
    byId("drawn").textContent = `Drawn below: ${drawn.map((pair) => pair.join(" = ")).join(", ")}.`;
  };
}
