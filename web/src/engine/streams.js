// Sorts the bytes of a WebAssembly module into streams by their role, and back. Opcodes among opcodes
// and offsets among offsets compress a tenth smaller. Both directions follow the one `walk`, which
// looks only at bytes already passed, so an instruction that it misreads costs size and nothing else.

const [OTHER, OPCODE, BRANCH, GET, SET, LOAD, STORE, CONSTANT, WIDE] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const STREAMS = 9;
const HEADER_BYTES = 4 * STREAMS;
const CODE_SECTION = 10;

/**
 * @param {number} length
 * @param {ReturnType<typeof recentLocals>} locals
 * @param {(stream: number, position: number) => number} move Moves one byte, and returns it.
 */
function walk(length, locals, move) {
  let position = 0;
  /** @param {number} stream */
  const byte = (stream) => (position < length ? move(stream, position++) : 0);
  /** @param {number} stream @param {number} count */
  const bytes = (stream, count) => {
    for (let left = count; left > 0; left--) byte(stream);
  };
  /** A LEB128 number. @param {number} stream @param {number} rest For its bytes after the first. */
  const number = (stream, rest = stream) => {
    let last = byte(stream);
    let value = last & 127;
    for (let scale = 128; last > 127; scale *= 128) {
      last = byte(rest);
      value += (last & 127) * scale;
    }
    return value;
  };
  /** @param {number} stream */
  const access = (stream) => {
    number(OPCODE);
    number(stream);
  };
  const instruction = () => {
    const code = byte(OPCODE);
    if (code === 0x20) number(GET, BRANCH);
    else if (code === 0x21 || code === 0x22) number(SET, BRANCH);
    else if (code >= 0x28 && code <= 0x3e) access(code < 0x36 ? LOAD : STORE);
    else if (code === 0x41) number(CONSTANT);
    else if (code === 0x10) number(OPCODE);
    else if (code === 0x0c || code === 0x0d) number(BRANCH);
    else if (code === 0x0e) bytes(BRANCH, Math.min(number(BRANCH) + 1, length));
    else if (code === 0x42) number(WIDE);
    else if (code === 0x44) bytes(WIDE, 8);
    else if (code === 0xfd) vector(number(OPCODE));
    else if ((code >= 0x02 && code <= 0x04) || code === 0x23 || code === 0x24) number(OPCODE);
    else if (code === 0xfc || code === 0x11) bytes(OPCODE, code === 0x11 ? 2 : 1);
  };
  /** @param {number} code */
  const vector = (code) => {
    if (code <= 0x0b) access(code < 0x0b ? LOAD : STORE);
    else if (code <= 0x0d) bytes(WIDE, 16);
  };
  const body = () => {
    locals.reset();
    const end = number(OTHER) + position;
    for (let fields = 2 * number(OTHER); fields > 0 && position < length; fields--) number(OTHER);
    while (position < Math.min(end, length)) instruction();
  };

  bytes(OTHER, 8);
  while (position < length) {
    const isCode = byte(OTHER) === CODE_SECTION;
    const end = Math.min(number(OTHER) + position, length);
    if (isCode) number(OTHER);
    while (position < end) isCode ? body() : byte(OTHER);
  }
}

/** Locals are written as their rank in a move-to-front list, since those just used come up again. */
function recentLocals() {
  const inOrder = Uint8Array.from({ length: 256 }, (_, index) => index);
  const list = inOrder.slice();
  return {
    reset: () => list.set(inOrder),
    /** @param {number} local */
    rankOf: (local) => list.indexOf(local),
    /** @param {number} rank */
    take(rank) {
      const local = list[rank] ?? 0;
      for (let at = rank; at > 0; at--) list[at] = list[at - 1] ?? 0;
      list[0] = local;
      return local;
    },
  };
}

/** The length of each stream, and then the streams. @param {Uint8Array} module */
export function split(module) {
  const streams = Array.from({ length: STREAMS }, () => /** @type {number[]} */ ([]));
  const locals = recentLocals();
  walk(module.length, locals, (stream, position) => {
    const value = module[position] ?? 0;
    const isLocal = stream === GET || stream === SET;
    const written = isLocal ? locals.rankOf(value) : value;
    streams[stream]?.push(written);
    return isLocal ? locals.take(written) : value;
  });
  const parts = new Uint8Array(HEADER_BYTES + module.length);
  streams.forEach(({ length }, index) => {
    new DataView(parts.buffer).setUint32(4 * index, length);
  });
  parts.set(streams.flat(), HEADER_BYTES);
  return parts;
}

/** Undoes `split`. @param {Uint8Array} parts */
export function join(parts) {
  const header = new DataView(parts.buffer, parts.byteOffset);
  let end = HEADER_BYTES;
  const next = Uint32Array.from({ length: STREAMS }, (_, index) => {
    const start = end;
    end += header.getUint32(4 * index);
    return start;
  });
  const module = new Uint8Array(parts.length - HEADER_BYTES);
  const locals = recentLocals();
  walk(module.length, locals, (stream, position) => {
    const at = next[stream] ?? 0;
    next[stream] = at + 1;
    const written = parts[at] ?? 0;
    module[position] = stream === GET || stream === SET ? locals.take(written) : written;
    return module[position];
  });
  return module;
}
