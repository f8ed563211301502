// The form controls: each shows one field of the state and reports changes to it.

import type { Inspection } from "../engine/model";
import { GUIDE } from "../guide";
import { type Language, parameterValue, type State, sameName } from "../state/state";
import { byId, element, fill, whenChanged } from "./dom";

const radios = (id: string) => [...byId(id).querySelectorAll("input")];

/** Setting an input to the text that it already has would move its caret. */
function showText(input: HTMLInputElement | HTMLSelectElement, text: string): void {
  if (input.value !== text) input.value = text;
}

function showGuide(language: Language): void {
  const entry = ([code, meaning]: [string, string]) => [
    element("dt", {}, element("code", {}, code)),
    element("dd", {}, meaning),
  ];
  const topic = ([title, entries]: [string, [string, string][]]) => [
    element("h2", {}, title),
    element("dl", {}, ...entries.flatMap(entry)),
  ];
  fill(byId("guide-entries"), Object.entries(GUIDE[language]).flatMap(topic));
}

export class Controls {
  private readonly dialect = byId<HTMLSelectElement>("dialect");
  private readonly atLeast = byId<HTMLInputElement>("at-least");
  private readonly fractions = byId<HTMLInputElement>("fractions");
  private readonly showGuide = whenChanged(showGuide);
  private parameters = new Map<string, HTMLInputElement>();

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
    this.showGuide(state.language);
  }

  /** An input for each parameter that the text uses. `faulty` is one whose value is wrong. */
  showInspected(state: State, inspection: Inspection, faulty: string | undefined): void {
    const { parameters: names, defaults, dialect } = inspection;
    const [unchosen, ...options] = this.dialect.options;
    const written = options.find(({ value }) => value === dialect);
    if (unchosen) unchosen.text = written ? `As written: ${written.text}` : "Default";
    if (names.join("\n") !== [...this.parameters.keys()].join("\n")) {
      this.parameters = new Map(names.map((name) => [name, this.parameterInput(name)]));
      const labelled = ([name, input]: [string, HTMLElement]) =>
        element("label", {}, element("code", {}, `@${name}`), input);
      fill(byId("parameters"), [...this.parameters].map(labelled));
      byId("parameter-help").hidden = names.length === 0;
    }
    for (const [name, input] of this.parameters) {
      input.placeholder = defaults.find(([own]) => sameName(own, name))?.[1] ?? "";
      showText(input, parameterValue(state, name));
      input.setAttribute("aria-invalid", String(name === faulty));
    }
  }

  private parameterInput(name: string): HTMLInputElement {
    const input = element("input", {
      type: "text",
      autocomplete: "off",
      spellcheck: "false",
      "aria-describedby": "parameter-help",
    });
    input.addEventListener("input", () =>
      this.change(({ parameters }) => ({
        parameters: [...parameters.filter(([own]) => !sameName(own, name)), [name, input.value]],
      })),
    );
    return input;
  }
}
