const SLOTS = 4096;
const MOST_WORDS = 256;
const LOW_BYTES = Int32Array.of(0, 0xff, 0xffff, 0xffffff);

interface Entry<Value> {
  length: number;
  /** The span's whole words, then its last bytes. */
  words: Int32Array;
  value: Value;
}

/**
 * Remembers what a run of bytes means, so that text that recurs is decoded once. Its size is fixed: an entry gives
 * way to a later one in its slot. Up to three bytes after a span are read, and ignored.
 */
export class SpanCache<Value> {
  /** Two entries a slot, the newer first. */
  private readonly entries = new Array<Entry<Value> | undefined>(SLOTS).fill(undefined);
  private latest: Entry<Value> | undefined;

  constructor(private readonly interpret: (text: string) => Value) {}

  /** For spans that mostly repeat the one before. */
  getRepeated(view: DataView, start: number, end: number): Value {
    const { latest } = this;
    return latest && matches(latest, view, start, end - start) ? latest.value : this.get(view, start, end);
  }

  get(view: DataView, start: number, end: number): Value {
    const length = end - start;
    const wordsEnd = end - (length & 3);
    let hash = length + (view.getInt32(wordsEnd, true) & LOW_BYTES[length & 3]!);
    for (let position = start; position < wordsEnd; position += 4) {
      hash = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) ^ view.getInt32(position, true);
    }
    const slot = (Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> 20) & (SLOTS - 2);
    for (let way = slot; way <= slot + 1; way++) {
      const entry = this.entries[way];
      if (entry !== undefined && matches(entry, view, start, length)) return (this.latest = entry).value;
    }
    return this.add(slot, view, start, length);
  }

  private add(slot: number, view: DataView, start: number, length: number): Value {
    const value = this.interpret(Buffer.from(view.buffer, view.byteOffset + start, length).toString());
    const count = length >> 2;
    if (count >= MOST_WORDS) return value;
    const evicted = this.entries[slot + 1]?.words;
    const words = evicted && evicted.length > count ? evicted : new Int32Array(count + 1);
    for (let index = 0; index <= count; index++) words[index] = view.getInt32(start + index * 4, true);
    words[count]! &= LOW_BYTES[length & 3]!;
    this.entries[slot + 1] = this.entries[slot];
    this.entries[slot] = this.latest = { length, words, value };
    return value;
  }
}

function matches(entry: Entry<unknown>, view: DataView, start: number, length: number): boolean {
  if (entry.length !== length) return false;
  const { words } = entry;
  const count = length >> 2;
  for (let index = 0; index < count; index++) {
    if (view.getInt32(start + index * 4, true) !== words[index]) return false;
  }
  return (view.getInt32(start + count * 4, true) & LOW_BYTES[length & 3]!) === words[count];
}
