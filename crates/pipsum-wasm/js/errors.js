export class PipsumError extends Error {
  code = "input";
  inGame = false;
  /** @type {string | undefined} */
  help;
  /** @type {{start: number, end: number} | undefined} */
  span;
  /** @type {{start: number, end: number, replacement: string} | undefined} */
  edit;
  /** @type {{start: number, end: number, replacement: string}[]} */
  edits = [];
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

/** @param {string} json What the engine threw. */
export function errorOf(json) {
  const { isLimit, message, ...fields } = JSON.parse(json);
  const error = isLimit ? new LimitError(message) : new InputError(message);
  return Object.assign(error, fields, fields.edits?.length === 1 && { edit: fields.edits[0] });
}
