// Colours only. What the text means is for the engine to say.

import type { Language } from "../state/state";
import { element } from "../view/dom";

export interface Range {
  start: number;
  end: number;
}

/** The name of each group is a class in the style sheet. */
function tokens(kinds: Record<string, RegExp>, flags: string): RegExp {
  const groups = Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
  return new RegExp(groups.join("|"), flags);
}

const TOKENS: Record<Language, RegExp> = {
  notation: tokens(
    {
      comment: /#.*|\/\*.*?(?:\*\/|$)/,
      variable: /@[\p{L}\d_.]+|[@?]\{[^}\n]*\}?/u,
      text: /(?<![d[])\[[^[\]\n]*\]/,
      keyword:
        /\b(?:let|if|then|else|and|or|not|repeat|draw|floor|ceil|round|abs|sign|trunc|min|max|pow)\b/,
      dice: /\b\d*[dw](?:\d+|%|f(?:\.[12])?|(?=[({[]))/,
      modifier: /(?<=[\d)}%f])(?:[a-z!<>=]+\d*)+/,
      number: /\d+(?:\.\d+)?/,
      plain: /[a-z_]\w*/,
    },
    "gimu",
  ),
  anydice: tokens(
    {
      comment: /\\[^\\]*\\?/,
      text: /"[^"]*"?|“[^”"]*[”"]?/,
      keyword: /(?:output|named|function|result|loop|over|if|else|set|to)(?![a-z])/,
      variable: /[A-Z_]+/,
      dice: /\d*d(?![a-z])\d*/,
      number: /\d+/,
      plain: /[a-z]+/,
    },
    "g",
  ),
};

/** Longer text has neither colours nor line numbers, because each edit draws all of it. */
const MOST_CHARACTERS = 30_000;

function classesOf(text: string, language: Language): string[] {
  const classes = new Array<string>(text.length).fill("");
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKENS[language])) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    if (kind !== "plain") classes.fill(`token-${kind}`, index, index + token.length);
  }
  return classes;
}

/** The text as coloured lines, with `fault` underlined. */
export function highlighted(
  text: string,
  language: Language,
  fault: Range | undefined,
): HTMLElement[] {
  const { start: from = 0, end: to = 0 } = fault ?? {};
  if (text.length > MOST_CHARACTERS) {
    const underlined = fault && element("span", { class: "fault" }, text.slice(from, to));
    return [element("div", {}, text.slice(0, from), underlined, `${text.slice(to)}\n`)];
  }
  const classes = classesOf(text, language).fill("fault", from, to);
  let offset = 0;
  return text.split("\n").map((line) => {
    const made = element("div", { class: "line" });
    for (let start = 0, end = 1; start < line.length; start = end++) {
      const kind = classes[offset + start];
      while (end < line.length && classes[offset + end] === kind) end++;
      const piece = line.slice(start, end);
      made.append(kind ? element("span", { class: kind }, piece) : piece);
    }
    offset += line.length + 1;
    return made;
  });
}
