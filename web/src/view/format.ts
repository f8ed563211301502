// Lays out numbers for reading. The engine has rounded them already.

/** Longer numbers are shown by their ends. */
const MOST_DIGITS = 40;

/** Longer denominators would take too long to reduce. */
const MOST_REDUCED = 10n ** 2000n;

/** Commas in each whole part of five digits or more. */
export function grouped(text: string): string {
  return text.replace(/(?<![\d.])\d{5,}/g, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
}

export function shortened(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

export function fraction(text: string): string {
  const ends = (digits: string) =>
    `${digits.slice(0, 8)}…${digits.slice(-4)} (${digits.length} digits)`;
  return text.replace(/\d+/g, (digits) => (digits.length > MOST_DIGITS ? ends(digits) : digits));
}

/** `6/36 = 1/6`. Long numbers are given in lowest terms alone. */
export function ways(count: bigint, denominator: bigint): string {
  let [divisor, rest] = [denominator, count];
  if (denominator > MOST_REDUCED) return `${fraction(`${count}/${denominator}`)}, not reduced`;
  while (rest) [divisor, rest] = [rest, divisor % rest];
  const lowest = count === denominator ? "1" : `${count / divisor}/${denominator / divisor}`;
  if (denominator > 10n ** 12n) return fraction(lowest);
  return divisor > 1n ? `${count}/${denominator} = ${lowest}` : `${count}/${denominator}`;
}

/** A mark on an axis, with just the digits that `step` between marks calls for. */
export function tick(value: number, step: number): string {
  const size = Math.abs(value);
  if (size < step / 1e6) return "0";
  const plain = Number(value.toPrecision(13));
  if (size < 1e-4) return plain.toExponential();
  const [unit = 1, suffix = ""] =
    SUFFIXES.find(([unit]) => size >= unit && step >= unit / 1000) ?? [];
  return grouped(`${Number((plain / unit).toPrecision(13))}${suffix}`);
}

const SUFFIXES: [number, string][] = [
  [1e18, "e18"],
  [1e15, "e15"],
  [1e12, "T"],
  [1e9, "B"],
  [1e6, "M"],
];
