// The Examples menu, and saving a file.

import { EXAMPLES } from "../examples";
import type { State } from "../state/state";
import { byId, element } from "./dom";

export function offerExamples(onChoose: (example: State) => void): void {
  const menu = byId<HTMLSelectElement>("examples");
  const byName = new Map(Object.values(EXAMPLES).flatMap(Object.entries));
  for (const [label, group] of Object.entries(EXAMPLES)) {
    const options = Object.keys(group).map((name) => element("option", { value: name }, name));
    if (options.length) menu.append(element("optgroup", { label }, ...options));
  }
  menu.addEventListener("change", () => {
    const { value } = menu;
    const example = byName.get(value);
    if (example) onChoose(example);
    // The choice stays until the next edit, so that arrow keys can walk the list.
    menu.value = value;
  });
}

export function forgetExample(): void {
  byId<HTMLSelectElement>("examples").value = "";
}

export function saveFile(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
