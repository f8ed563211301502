// A draft as a file that the command line reads too.

import { parameterValue, type State, sameName, setLine } from "./state";

/** The engine reads no longer text. */
const MOST_BYTES = 1 << 20;

/** Its message is for the reader. */
export class FileError extends Error {}

export async function textOf(file: File): Promise<string> {
  if (file.size > MOST_BYTES) throw new FileError(`${file.name} is longer than 1 MiB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch (cause) {
    throw new FileError(`${file.name} could not be read as UTF-8 text.`, { cause });
  }
}

/** The text, with a `set` line for each of the named parameters whose box is filled in. */
function withParameters(state: State, names: string[]): string {
  const lines = state.text.split("\n");
  const added: string[] = [];
  for (const name of names) {
    const value = parameterValue(state, name).trim();
    if (!value) continue;
    const setsIt = (line: string) => sameName(setLine(line)?.name ?? "", name);
    const own = lines.findIndex(setsIt);
    if (own < 0) added.push(`set ${name} = ${value}`);
    else lines[own] = (lines[own] ?? "").replace(/=.*?(?=\s*#|$)/, () => `= ${value}`);
  }
  return [...added, ...lines].join("\n");
}

export function fileOf(state: State, title: string, parameters: string[]): File {
  const isProgram = state.language === "anydice";
  const text = isProgram ? state.text : withParameters(state, parameters);
  const stem = title.match(/[\p{L}\d_+-]+/gu)?.join(" ") ?? "pipsum";
  return new File([text.replace(/\n?$/, "\n")], `${stem}.${isProgram ? "txt" : "dice"}`);
}
