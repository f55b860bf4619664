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

/** The value of 1 to 4 digits, found without a loop, whose varying length the processor cannot predict. -1 for other bytes. */
function fourDigitsAt(view: DataView, start: number, length: number): number {
  const digits = (view.getInt32(start, true) ^ 0x30303030) << (32 - (length << 3));
  if ((((digits + 0x76767676) | digits) & 0x80808080) !== 0) return -1;
  const pairs = (Math.imul(digits, 10 * 256 + 1) >>> 8) & 0x00ff00ff;
  return Math.imul(pairs, 100 * 65_536 + 1) >>> 16;
}

/** The value of 1 to 15 digits, which is exact; -1 for anything else. */
export function digitsAt(view: DataView, start: number, end: number): number {
  const length = end - start;
  return length > 0 && length <= 4 ? fourDigitsAt(view, start, length) : manyDigitsAt(view, start, end);
}

/** Apart from `digitsAt`, so that the large values of timestamps do not slow the small ones. */
export function manyDigitsAt(view: DataView, start: number, end: number): number {
  if (end <= start || end - start > 15) return -1;
  let value = 0;
  for (let position = start, length = (end - start) & 3 || 4; position < end; position += length, length = 4) {
    const group = fourDigitsAt(view, position, length);
    if (group < 0) return -1;
    value = value * 10_000 + group;
  }
  return value;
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
