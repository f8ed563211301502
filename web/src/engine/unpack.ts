// Undoes tools/pack.js. The engine travels packed because gzip alone would leave it half as large again.

import { XzReadableStream } from "xz-decompress";
import { join } from "./streams.js";

export async function unpack(packed: Blob): Promise<WebAssembly.Module> {
  const parts = await new Response(new XzReadableStream(packed.stream())).arrayBuffer();
  return WebAssembly.compile(join(new Uint8Array(parts)));
}
