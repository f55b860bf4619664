import { viewOf } from './ascii.js';

/** The first bytes of a span, at most four, as one number. Up to four bytes after the span are read, and ignored. */
export function headOf(view: DataView, start: number, length: number): number {
  const word = view.getInt32(start, true);
  return length >= 4 ? word : word & ((1 << (length << 3)) - 1);
}

/** A run of bytes to look for. */
export class Literal {
  private head = 0;
  private tail = 0;
  /** Eight bytes to a number, the widest comparison there is. UTF-8 text never makes a negative zero. */
  private readonly words = [0.5];
  length = 0;

  static of(text: string): Literal {
    return new Literal().copy(viewOf(Buffer.from(`${text}    `)), 0, Buffer.byteLength(text));
  }

  copy(view: DataView, start: number, length: number): this {
    this.length = length;
    this.head = headOf(view, start, length);
    this.tail = length > 4 ? view.getInt32(start + length - 4, true) : 0;
    for (let index = 0; index * 8 + 8 < length; index++) {
      this.words[index] = view.getFloat64(start + Math.min(4 + index * 8, length - 8), true);
    }
    return this;
  }

  isAt(view: DataView, start: number): boolean {
    const { length, words } = this;
    if (headOf(view, start, length) !== this.head) return false;
    if (length <= 4) return true;
    const last = start + length - 8;
    for (let index = 0, position = start + 4; position < last + 4; index++, position += 8) {
      if (view.getFloat64(position < last ? position : last, true) !== words[index]) return false;
    }
    return view.getInt32(last + 4, true) === this.tail;
  }
}
