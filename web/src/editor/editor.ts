// A plain text box, whose own text is transparent, over a coloured copy. An editor library would take
// a seventh of the page's size budget, and phones and screen readers know a text box best.

import type { Language } from "../state/state";
import { byId, fill, whenChanged } from "../view/dom";
import { highlighted, type Range } from "./highlight";

const WORDING: Record<Language, { name: string; hint: string }> = {
  notation: { name: "Rolls, one on each line", hint: "A roll on each line, such as 2d6 + 3" },
  anydice: { name: "AnyDice program", hint: "A program, such as: output 3d6" },
};

export class Editor {
  private readonly box = byId<HTMLTextAreaElement>("source");
  private language: Language = "notation";
  private readonly paint = whenChanged((text: string, language: Language, fault?: Range) => {
    fill(byId("colours"), highlighted(text, language, fault));
    this.box.setAttribute("aria-invalid", String(fault !== undefined));
    // The box may have scrolled to its caret before the copy, which sets its height, grew.
    this.box.scrollTop = 0;
  });

  constructor(onEdit: (text: string, isPaste: boolean) => void) {
    this.box.addEventListener("input", (event) => {
      onEdit(this.box.value, /^insertFrom(Paste|Drop)/.test((event as InputEvent).inputType));
    });
  }

  show(text: string, language: Language): void {
    if (this.box.value !== text) this.box.value = text;
    this.language = language;
    this.box.placeholder = WORDING[language].hint;
    this.box.setAttribute("aria-label", WORDING[language].name);
    this.underline(undefined);
  }

  /** A blank range, as at the end of unfinished text, is shown on the character before it. */
  underline(range: Range | undefined): void {
    const text = this.box.value;
    if (!range || text.slice(range.start, range.end).trim()) {
      this.paint(text, this.language, range);
      return;
    }
    const before = text.slice(0, range.end).trimEnd();
    const last = [...before.slice(-2)].at(-1) ?? "";
    this.paint(text, this.language, { start: before.length - last.length, end: before.length });
  }

  lineAt(offset: number): number {
    return this.box.value.slice(0, offset).split("\n").length;
  }

  /** Takes the focus, and with an `offset` puts the caret there and the underline in view. */
  focus(offset?: number): void {
    this.box.focus({ preventScroll: true });
    if (offset === undefined) return;
    this.box.setSelectionRange(offset, offset);
    document.querySelector(".fault")?.scrollIntoView({ block: "nearest" });
  }
}
