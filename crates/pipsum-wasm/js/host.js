// What the engine asks of its surroundings while it works.

/** @type {((fraction: number | undefined) => void) | undefined} */
let listener;

/** @param {typeof listener} next Called many times a second during long work. */
export function onProgress(next) {
  listener = next;
}

/** @param {number | undefined} fraction */
export function reportProgress(fraction) {
  listener?.(fraction);
}

export function milliseconds() {
  return performance.now();
}
