export class PipsumError extends Error {
  /** @type {string | undefined} */
  help;
  /** @type {{start: number, end: number} | undefined} */
  span;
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
}

/**
 * Called by the engine.
 * @param {boolean} isLimit
 * @param {string} message
 * @param {string | undefined} help
 * @param {string | undefined} parameter
 * @param {Uint32Array} place The index of the source, a start and an end; or empty.
 * @param {string[]} calls
 */
export function makeError(isLimit, message, help, parameter, place, calls) {
  const [source, start, end] = place;
  const span = start === undefined || end === undefined ? undefined : { start, end };
  const error = isLimit ? new LimitError(message) : new InputError(message);
  return Object.assign(error, { help, span, source, parameter, calls });
}
