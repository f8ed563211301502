// Drafts as files that the command line reads too. Nothing here needs the engine, since saving must
// work when that has failed to load.

import { strToU8, zipSync } from "fflate";
import { type Draft, titleOf } from "./drafts";
import { type State, sameName } from "./state";

/** Room for the engine's 1 MiB in any encoding; it checks that on the decoded text. */
const MOST_BYTES = 4 << 20;

/** Lines that go on with the one above them, and the comments between. */
const FURTHER_LINES = String.raw`(?:.*(?:\n[^\S\n]*(?:#.*)?)*\n[^\S\n]*(?:[-+−*/%^<>=!≥≤≠]+|and|or|then|else)[^\S\n].*)*`;
/** Each ends before its comment. */
const SET_LINE = new RegExp(
  String.raw`^([^\S\n]*set[^\S\n]+(?:@\{(.*?)\}|@?([^=\n]*?))[^\S\n]*=)(?:"[^"\n]*"|\{[^}\n]*\}|[^#\n])*?(?=[^\S\n]*(?:#|$))${FURTHER_LINES}`,
  "gim",
);
const DIALECT_LINE = /^([^\S\n]*dialect[ \t:"“]+)[\w-]+(?=[ \t"”]*(?:#|$))/gim;

/** Its message is for the reader. */
export class FileError extends Error {}

/** Unlike `file.text()`, a reader honours a byte-order mark. */
export function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > MOST_BYTES) throw new FileError(`${file.name} is longer than 1 MiB.`);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new FileError(`${file.name} could not be read.`));
    reader.readAsText(file);
  });
}

/** A box keeps its value after its name has left the text. */
function isMentioned(name: string, text: string): boolean {
  const literal = name.replace(/[^\p{L}\d\s]/gu, ".");
  return new RegExp(`(?<![\\p{L}_])${literal}(?![\\p{L}_])`, "iu").test(text);
}

/** In a `set` line, the `#` of a choice such as `Lucky #2` would start a comment. */
function withLabelsQuoted(values: string, text: string): string {
  const isLabel = (item: string) =>
    /^[^"{#]*#/.test(item) && text.toLowerCase().includes(item.trim().toLowerCase());
  const quoted = (item: string) => (isLabel(item) ? `"${item.trim()}"` : item);
  return values.split(",").map(quoted).join(",");
}

/** The text, with lines that say what the dialect's menu and the parameters' boxes say. */
function withSettings({ text: original, dialect, parameters }: State): string {
  let text = original;
  const added: string[] = [];
  if (dialect && text.match(DIALECT_LINE)) text = text.replace(DIALECT_LINE, `$1${dialect}`);
  else if (dialect) added.push(`dialect ${dialect}`);

  for (const [name, typed] of parameters) {
    const values = withLabelsQuoted(typed.trim(), original);
    if (!values || !isMentioned(name, original)) continue;
    let isSet = false;
    text = text.replace(SET_LINE, (line, head, inBraces, bare) => {
      if (!sameName((inBraces ?? bare).trim(), name)) return line;
      isSet = true;
      return `${head} ${values}`;
    });
    const spelled = /^[a-z_]\w*$/i.test(name) ? name : `@{${name}}`;
    if (!isSet) added.push(`set ${spelled} = ${values}`);
  }
  // New lines keep the text's margin, and a first roll such as `- d6` must not go on with them.
  const [, margin = "", sign] = /^([^\S\n]*)(?=[^\s#])([-+]\s)?/m.exec(text) ?? [];
  const lines = added.map((line) => margin + line);
  return (sign ? [text.trimEnd(), ...lines] : [...lines, text]).join("\n");
}

type Saved = Pick<Draft, "name" | "state">;

export function fileOf(draft: Saved): { stem: string; ending: string; text: string } {
  const isProgram = draft.state.language === "anydice";
  const text = isProgram ? draft.state.text : withSettings(draft.state);
  const words = titleOf(draft).match(/[\p{L}\p{M}\p{N}\p{Join_Control}_+-]+/gu);
  return {
    stem: words?.join(" ") ?? "pipsum",
    ending: isProgram ? ".txt" : ".dice",
    text: text.replace(/\n?$/, "\n"),
  };
}

/** A zip archive with a file for each draft. */
export function archiveOf(drafts: Saved[]): Blob {
  const files: Record<string, Uint8Array> = {};
  for (const { stem, ending, text } of drafts.map(fileOf)) {
    // Most disks are blind to case.
    const isTaken = (name: string) => Object.keys(files).some((other) => sameName(other, name));
    let name = stem + ending;
    for (let copy = 2; isTaken(name); copy++) name = `${stem} (${copy})${ending}`;
    files[name] = strToU8(text);
  }
  return new Blob([zipSync(files, { level: 0 })], { type: "application/zip" });
}
