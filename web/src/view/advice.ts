// The engine words its advice for the command line. This fits it to the page.

import type { Problem } from "../engine/model";

const REWORDINGS: [RegExp, string][] = [
  // The page has buttons for more time and for sampling, and no control for the rest.
  [/,? or raise the (time limit|memory limit|limits)/, ""],
  [/([,;] or |^)sample (it at random|the pool by rolling it)/, ""],
  [/ask `choose` about a call/, "add a line with a call"],
  [
    /^ask .*fewer rows, (or )?for one chance.*/,
    "use fewer or smaller dice, or ask for one chance by ending the roll in a test such as `>= 15`",
  ],
];

/** A parameter's box takes its values alone, without `name=`. */
const FOR_A_BOX: [RegExp, string][] = [
  [/^set it( \(`.*?`\))?/, "type its value in the box below"],
  [
    /^write it like `AC=.*/,
    "write a value like `16` or `1d8`, or a sweep like `12..22` or `4,6,8`",
  ],
];

export function adviceFor({ help = "", parameter }: Problem): string {
  const rules = parameter ? [...REWORDINGS, ...FOR_A_BOX] : REWORDINGS;
  return rules.reduce((text, [pattern, wording]) => text.replace(pattern, wording), help);
}
