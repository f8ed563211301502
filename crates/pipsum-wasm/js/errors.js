/** The index that the engine gives for the game. */
const GAME = 2 ** 32 - 1;

export class PipsumError extends Error {
  code = "input";
  inGame = false;
  /** @type {string | undefined} */
  help;
  /** @type {{start: number, end: number} | undefined} */
  span;
  /** @type {{start: number, end: number, replacement: string} | undefined} */
  edit;
  /** @type {number | undefined} */
  source;
  /** @type {string | undefined} */
  parameter;
  /** @type {string[]} */
  calls = [];
}

export class InputError extends PipsumError {
  name = "InputError";
}

export class LimitError extends PipsumError {
  name = "LimitError";
  code = "limit";
}

/**
 * Called by the engine.
 * @param {boolean} isLimit
 * @param {string} code
 * @param {string} message
 * @param {string | undefined} help
 * @param {string | undefined} parameter
 * @param {Uint32Array} place The index of the source, the ends of the fault and of any edit; or empty.
 * @param {string | undefined} replacement
 * @param {string[]} calls
 */
export function makeError(isLimit, code, message, help, parameter, place, replacement, calls) {
  const [index, start, end, from, to] = place;
  const edit = to === undefined ? undefined : { start: from, end: to, replacement };
  const span = start === undefined || end === undefined ? undefined : { start, end };
  const inGame = index === GAME;
  const source = inGame ? undefined : index;
  const error = isLimit ? new LimitError(message) : new InputError(message);
  return Object.assign(error, { code, help, span, inGame, edit, source, parameter, calls });
}
