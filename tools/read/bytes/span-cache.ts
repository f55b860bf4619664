import { headOf, Literal } from './literal.js';

const SLOTS = 4096;
const LONGEST_SPAN = 1024;

interface Entry<Value> {
  span: Literal;
  value: Value;
}

/**
 * Remembers what a run of bytes means, so that text that recurs is decoded once. Its size is fixed: an entry gives
 * way to a later one in its slot.
 */
export class SpanCache<Value> {
  /** Two entries a slot, the newer first. */
  private readonly entries = new Array<Entry<Value> | undefined>(SLOTS).fill(undefined);
  private latest: Entry<Value> | undefined;

  constructor(private readonly interpret: (text: string) => Value) {}

  /** For spans that mostly repeat the one before. */
  getRepeated(view: DataView, start: number, end: number): Value {
    const { latest } = this;
    const isRepeat = latest !== undefined && latest.span.length === end - start && latest.span.isAt(view, start);
    return isRepeat ? latest.value : this.get(view, start, end);
  }

  get(view: DataView, start: number, end: number): Value {
    const length = end - start;
    let hash = length > 4 ? view.getInt32(end - 4, true) : headOf(view, start, length);
    for (let position = start; position < end - 4; position += 4) {
      hash = (((hash << 7) | (hash >>> 25)) + view.getInt32(position, true)) | 0;
    }
    const slot = (Math.imul(hash ^ (hash >>> 15), 0x9e3779b1 | 0) >>> 20) & (SLOTS - 2);
    for (let way = slot; way <= slot + 1; way++) {
      const entry = this.entries[way];
      if (entry !== undefined && entry.span.length === length && entry.span.isAt(view, start)) {
        return (this.latest = entry).value;
      }
    }
    return this.add(slot, view, start, length);
  }

  private add(slot: number, view: DataView, start: number, length: number): Value {
    const value = this.interpret(Buffer.from(view.buffer, view.byteOffset + start, length).toString());
    if (length > LONGEST_SPAN) return value;
    const span = (this.entries[slot + 1]?.span ?? new Literal()).copy(view, start, length);
    this.entries[slot + 1] = this.entries[slot];
    this.entries[slot] = this.latest = { span, value };
    return value;
  }
}
