/** Unpack these at the top of a module: V8 builds a module's own constants into its loops, but not imported ones. */
export const ascii = {
  LINE_FEED: 10,
  CARRIAGE_RETURN: 13,
  SPACE: 32,
  QUOTE: 34,
  COMMA: 44,
  HYPHEN: 45,
  POINT: 46,
  ZERO: 48,
} as const;

const { POINT, ZERO } = ascii;

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The value of 1 to 9 digits; -1 for anything else. */
export function smallNumberAt(bytes: Buffer, start: number, end: number): number {
  if (end <= start || end - start > 9) return -1;
  let value = 0;
  for (let position = start; position < end; position++) {
    const digit = bytes[position]! - ZERO;
    if (digit >>> 0 > 9) return -1;
    value = (Math.imul(value, 10) + digit) | 0;
  }
  return value;
}

/** The value of 10 to 15 digits, as in an epoch time; -1 for anything else. */
export function largeNumberAt(bytes: Buffer, start: number, end: number): number {
  if (end - start < 10 || end - start > 15) return -1;
  const high = smallNumberAt(bytes, start, end - 7);
  const low = smallNumberAt(bytes, end - 7, end);
  return (high | low) < 0 ? -1 : high * 1e7 + low;
}

const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

/** The value of a number such as 12 or 12.5, exactly as `Number` gives it; -1 for any other form. */
export function decimalAt(bytes: Buffer, start: number, end: number): number {
  if (end <= start || end - start > 15) return -1;
  let value = 0;
  let decimals = 0;
  for (let position = start; position < end; position++) {
    const digit = bytes[position]! - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (digit === POINT - ZERO && decimals === 0 && position < end - 1) decimals = end - position - 1;
    else return -1;
  }
  return value / POWERS_OF_TEN[decimals]!;
}
