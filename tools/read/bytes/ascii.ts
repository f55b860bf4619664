export const LINE_FEED = 10;
export const CARRIAGE_RETURN = 13;
export const SPACE = 32;
export const QUOTE = 34;
export const COMMA = 44;
export const HYPHEN = 45;
export const POINT = 46;
export const ZERO = 48;
export const CLOSING_BRACE = 125;

export function viewOf(bytes: Buffer): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The value of 1 to 15 digits, which is exact; -1 for anything else. */
export function digitsAt(bytes: Buffer, start: number, end: number): number {
  if (end <= start || end - start > 15) return -1;
  let value = 0;
  for (let position = start; position < end; position++) {
    const digit = bytes[position]! - ZERO;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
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

/** A run of bytes to look for, compared four at a time. */
export class Literal {
  readonly length: number;
  private readonly words: Int32Array;

  /** Needs at least four bytes. */
  constructor(text: string) {
    const bytes = Buffer.from(text);
    this.length = bytes.length;
    this.words = Int32Array.from({ length: Math.ceil(bytes.length / 4) }, (_, index) =>
      bytes.readInt32LE(Math.min(index * 4, bytes.length - 4)),
    );
  }

  isAt(view: DataView, position: number): boolean {
    const { words } = this;
    const last = words.length - 1;
    for (let index = 0; index < last; index++) {
      if (view.getInt32(position + index * 4, true) !== words[index]) return false;
    }
    return view.getInt32(position + this.length - 4, true) === words[last];
  }
}
