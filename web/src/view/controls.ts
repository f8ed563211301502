// The form controls: each shows one field of the state and reports changes to it.

import type { Inspection } from "../engine/model";
import { lookUp, type State, sameName } from "../state/state";
import { byId, element, fill } from "./dom";

const radios = (id: string) => [...byId(id).querySelectorAll("input")];

/** Setting an input to the text that it already has would move its caret. */
function showText(input: HTMLInputElement | HTMLSelectElement, text: string): void {
  if (input.value !== text) input.value = text;
}

/** A drop-down's choices, a sweep of them all, and any other value that a link or a `set` line gave. */
function showMenu(menu: HTMLSelectElement, labels: string[], chosen = ""): void {
  // As a value, a label with a comma or two dots in it would be a sweep.
  const values = labels.map((label) => (/[,([{]|\.\./.test(label) ? `"${label}"` : label));
  const options = new Map(labels.map((label, place) => [values[place] ?? "", label]));
  options.set(values.join(", "), "Compare all");
  const known = [...options.keys()].find((value) => sameName(value, chosen));
  if (chosen && !known) options.set(chosen, chosen);
  if (
    menu.length !== options.size ||
    menu.options[menu.length - 1]?.value !== [...options.keys()].at(-1)
  ) {
    fill(
      menu,
      [...options].map(([value, label]) => element("option", { value }, label)),
    );
  }
  showText(menu, known ?? (chosen || (values[0] ?? "")));
}

export class Controls {
  private readonly dialect = byId<HTMLSelectElement>("dialect");
  private readonly atLeast = byId<HTMLInputElement>("at-least");
  private readonly fractions = byId<HTMLInputElement>("fractions");
  private parameters = new Map<string, HTMLInputElement | HTMLSelectElement>();
  /** The names and the menus that the inputs were made for. */
  private layout = "";
  private isSearch = false;

  constructor(private readonly change: (part: (state: State) => Partial<State>) => void) {
    const listen = (input: HTMLInputElement | HTMLSelectElement, field: keyof State) =>
      input.addEventListener("input", () => change(() => ({ [field]: input.value })));
    for (const radio of radios("language")) listen(radio, "language");
    for (const radio of radios("view")) listen(radio, "view");
    listen(this.dialect, "dialect");
    listen(this.atLeast, "atLeast");
    listen(byId<HTMLSelectElement>("axis"), "axis");
    this.fractions.addEventListener("input", () =>
      change(() => ({ fractions: this.fractions.checked })),
    );
  }

  show(state: State): void {
    for (const radio of radios("language")) radio.checked = radio.value === state.language;
    for (const radio of radios("view")) radio.checked = radio.value === state.view;
    showText(this.dialect, state.dialect);
    showText(this.atLeast, state.atLeast);
    this.fractions.checked = state.fractions;
    byId("notation-settings").hidden = state.language !== "notation";
    byId("main").dataset.language = state.language;
  }

  /** An input for each parameter that the text uses. `faulty` is one whose value is wrong. */
  showInspected(state: State, inspection: Inspection, faulty: string | undefined): void {
    const { parameters: names, defaults, dialect, menus } = inspection;
    this.isSearch = inspection.isSearch;
    const [unchosen, ...options] = this.dialect.options;
    const written = options.find(({ value }) => value === dialect);
    if (unchosen) unchosen.text = written ? `As written: ${written.text}` : "Default";
    const labelsOf = (name: string) => lookUp(menus, name);
    const layout = JSON.stringify([names, menus]);
    if (layout !== this.layout) {
      this.layout = layout;
      this.parameters = new Map(
        names.map((name) => [name, this.parameterInput(name, labelsOf(name))]),
      );
      const labelled = ([name, input]: [string, HTMLElement]) =>
        element("label", {}, element("code", {}, `@${name}`), input);
      fill(byId("parameters"), [...this.parameters].map(labelled));
      byId("parameter-help").hidden = names.every(labelsOf);
    }
    for (const [name, input] of this.parameters) {
      const value = lookUp(state[this.fieldOf(name, state)], name) ?? "";
      const set = lookUp(defaults, name);
      if (input instanceof HTMLSelectElement) {
        showMenu(input, labelsOf(name) ?? [], value || set);
      } else {
        input.placeholder = set ?? "";
        showText(input, value);
      }
      input.setAttribute("aria-invalid", String(name === faulty));
    }
  }

  /** A picked value covers the range that is searched, and can be changed without a new search. */
  private fieldOf(name: string, { picked }: State): "picked" | "parameters" {
    return this.isSearch && lookUp(picked, name) !== undefined ? "picked" : "parameters";
  }

  private parameterInput(name: string, labels: string[] | undefined) {
    const input = labels
      ? element("select")
      : element("input", {
          type: "text",
          autocomplete: "off",
          spellcheck: "false",
          "aria-describedby": "parameter-help",
        });
    input.addEventListener("input", () =>
      this.change((state) => {
        const field = this.fieldOf(name, state);
        const others = state[field].filter(([own]) => !sameName(own, name));
        return { [field]: [...others, [name, input.value]] };
      }),
    );
    return input;
  }
}
