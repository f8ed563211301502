// A link's fragment is `v1.` and then base64url of zlib of JSON. zlib's checksum shows any damage.

import { fromStored, type State, toStored, VERSION } from "./state";

/** Room for the engine's 1 MiB of text with every character escaped. */
const MOST_BYTES = 8 << 20;

/** Its message is for the reader. */
export class LinkError extends Error {}

export async function toFragment(state: State): Promise<string> {
  // Chat programs take a closing `-` or `_` for punctuation, so pad until there is none.
  for (let json = JSON.stringify(toStored(state)); ; json += " ") {
    const packed = await pipe(new TextEncoder().encode(json), new CompressionStream("deflate"));
    const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
    const data = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    if (!/[-_]$/.test(data)) return `v${VERSION}.${data}`;
  }
}

export async function fromFragment(fragment: string): Promise<State> {
  // A link is often copied with the punctuation after it. The checksum says whether it is whole.
  const [, version, data = ""] = /^v(\d{1,4})\.([\w+/-]*)/.exec(fragment) ?? [];
  if (Number(version) > VERSION) {
    throw new LinkError(
      "This link was made by a newer version of pipsum, and cannot be opened here.",
    );
  }
  try {
    if (Number(version) !== VERSION) throw new TypeError("no version");
    const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    const json = await pipe(packed, new DecompressionStream("deflate"), MOST_BYTES);
    return fromStored(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(json)));
  } catch (cause) {
    throw new LinkError("This link is damaged, perhaps cut short when it was copied.", { cause });
  }
}

async function pipe(
  input: BufferSource,
  through: GenericTransformStream,
  most = Infinity,
): Promise<Uint8Array> {
  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(input);
      controller.close();
    },
  });
  const reader = source.pipeThrough<Uint8Array>(through).getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    chunks.push(next.value);
    size += next.value.length;
    if (size > most) throw new RangeError("too long");
  }
  const bytes = new Uint8Array(size);
  let end = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, end);
    end += chunk.length;
  }
  return bytes;
}
