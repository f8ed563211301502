// Called by the engine, to hand over what its JSON does not hold.

/** @param {bigint} numerator @param {bigint} denominator */
export function makeTotal(numerator, denominator) {
  const near = Number(numerator) / Number(denominator);
  return denominator === 1n && !Number.isSafeInteger(near) ? numerator : near;
}

/** @param {string[]} names @param {unknown[]} values */
export function makeRecord(names, values) {
  return Object.fromEntries(names.map((name, place) => [name, values[place]]));
}

/**
 * @param {bigint} sides
 * @param {unknown[]} faces
 * @param {unknown} value
 * @param {boolean} kept
 * @param {boolean} exploded
 */
export function makeDie(sides, faces, value, kept, exploded) {
  return { sides: makeTotal(sides, 1n), faces, value, kept, exploded };
}

/** @param {string} label @param {string} formula */
export function makeEntry(label, formula) {
  return { label, formula };
}
