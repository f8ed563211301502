export const LANGUAGES = ["notation", "anydice"] as const;
export const DIALECTS = ["", "roll20", "foundry", "avrae", "rpg-dice-roller"] as const;
export const VIEWS = ["exactly", "at-least", "at-most"] as const;

export type Language = (typeof LANGUAGES)[number];
export type View = (typeof VIEWS)[number];

/** Everything that a link or a draft holds. */
export interface State {
  text: string;
  language: Language;
  dialect: (typeof DIALECTS)[number];
  /** Names with their values as typed, such as `["AC", "12..22"]`. */
  parameters: [string, string][];
  view: View;
  /** The total in "chance of at least", as typed. */
  atLeast: string;
  fractions: boolean;
  /** The swept parameter that runs along the chart's axis, if it is not the first. */
  axis: string;
  /** The values of the candidate of a `find` that is drawn, if it is not simply the best. */
  picked: [string, string][];
  /** How many random plays stand in for the exact answer; 0 for none. */
  samples: number;
}

/** What a field means when it is left out. Stored links rely on these values for ever. */
export const BLANK: State = {
  text: "",
  language: "notation",
  dialect: "",
  parameters: [],
  view: "exactly",
  atLeast: "",
  fractions: false,
  axis: "",
  picked: [],
  samples: 0,
};

/** The format of links and drafts. A new one gets a new number, and the old ones stay readable. */
export const VERSION = 1;

const isText = (value: unknown) => typeof value === "string";
const isPair = (value: unknown) =>
  Array.isArray(value) && value.length === 2 && value.every(isText);
const arePairs = (value: unknown) => Array.isArray(value) && value.every(isPair);
const among = (choices: readonly unknown[]) => (value: unknown) => choices.includes(value);

const CHECKS = new Map<string, (value: unknown) => boolean>(
  Object.entries({
    text: isText,
    language: among(LANGUAGES),
    dialect: among(DIALECTS),
    parameters: arePairs,
    view: among(VIEWS),
    atLeast: isText,
    fractions: among([true, false]),
    axis: isText,
    picked: arePairs,
    samples: (value: unknown) => Number.isSafeInteger(value) && Number(value) >= 0,
  } satisfies Record<keyof State, unknown>),
);

/** The fields that differ from `BLANK`. */
export function toStored(state: State): Partial<State> {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(BLANK[name as keyof State]);
  return Object.fromEntries(Object.entries(state).filter(differs));
}

/** Refuses an unknown field, since passing over it might answer a different question. */
export function fromStored(stored: unknown): State {
  if (typeof stored !== "object" || stored === null || Array.isArray(stored)) {
    throw new TypeError("not an object");
  }
  for (const [name, value] of Object.entries(stored)) {
    if (!CHECKS.get(name)?.(value)) throw new TypeError(`bad field ${name}`);
  }
  return { ...BLANK, ...stored };
}

export function sameState(a: State, b: State): boolean {
  const fields = Object.keys(BLANK) as (keyof State)[];
  return fields.every((field) => JSON.stringify(a[field]) === JSON.stringify(b[field]));
}

/** Parameter names are case-blind. */
export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function lookUp<Value>(pairs: [string, Value][], name: string): Value | undefined {
  return pairs.find(([own]) => sameName(own, name))?.[1];
}
