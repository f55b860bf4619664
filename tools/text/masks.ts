// Replaces texts that are known to be secret. redact.ts finds those that only look it.
import { fromBytes, toBytes, unescaped } from './escapes.js';

/** A text that must not be kept, and what stands in its place. */
export interface Mask {
  text: string;
  shown: string;
}

/** Anything shorter cannot be told from ordinary text. */
export const SHORTEST_SECRET = 4;
/** A shorter secret is masked only where it stands as a word. */
export const SHORTEST_IN_A_WORD = 6;
/** A byte of a secret takes at most this many when it is escaped twice. */
const MOST_ESCAPED_BYTES = 12;
const MOST_INDEX_BITS = 22;

interface Find {
  start: number;
  end: number;
  shown: string;
}

/** A terminal's colour code ends in a letter, and is no part of the word after it. */
// eslint-disable-next-line no-control-regex
const ENDS_IN_WORD = /[A-Za-z\d]$(?<!\x1b\[[\d;]*m)/;
const isInWord = (bytes: string, start: number, end: number): boolean =>
  /[A-Za-z\d]/.test(bytes[end] ?? '') || ENDS_IN_WORD.test(bytes.slice(Math.max(0, start - 20), start));

/** HTTP drops the spaces around a value. Logs are masked by the line, so each line of a secret is one too. */
function spellingsOf(text: string): string[] {
  const bytes = toBytes(text.trim());
  const parts = /[\r\n]/.test(bytes) ? [bytes, ...bytes.split(/[\r\n]+/)] : [bytes];
  return /[\\%&+]/.test(bytes) ? [...parts, ...parts.map((part) => unescaped(part).bytes)] : parts;
}

/** Finds any of its secrets, however they are escaped, in a time that does not grow with their number. */
export class Masker {
  private readonly shownFor = new Map<string, string>();
  /** The longest comes first. */
  private lengths: number[] = [];
  /** By a hash of four bytes: a bit for each length, modulo 32, of the secrets that begin with them. */
  private index = new Int32Array(2 ** 12);

  constructor(masks: Iterable<Mask> = []) {
    for (const mask of masks) this.add(mask);
  }

  get size(): number {
    return this.shownFor.size;
  }

  /** A text keeps its first replacement. */
  add({ text, shown }: Mask): void {
    for (const bytes of spellingsOf(text)) this.list(bytes, shown);
  }

  has(text: string): boolean {
    return this.shownFor.has(toBytes(text.trim()));
  }

  forget(text: string): void {
    for (const bytes of spellingsOf(text)) this.shownFor.delete(bytes);
  }

  readonly mask = (text: string): string => {
    const bytes = toBytes(text);
    const [masked] = this.maskBytes(bytes);
    return masked === bytes ? text : fromBytes(masked);
  };

  /** For bytes of any encoding, a character for each. If more `follows`, an end that may begin a secret is handed back. */
  maskBytes(bytes: string, follows = false): [masked: string, rest: string] {
    if (this.size === 0) return [bytes, ''];
    const safe = follows ? bytes.length - MOST_ESCAPED_BYTES * this.lengths[0]! : bytes.length;
    let [masked, done] = ['', 0];
    for (const { start, end, shown } of this.find(bytes)) {
      if (start >= safe) break;
      if (end <= done) continue;
      // Of two that overlap, no part of either stays.
      masked += bytes.slice(done, start) + toBytes(shown);
      done = end;
    }
    const end = Math.max(done, safe);
    return [masked + bytes.slice(done, end), bytes.slice(end)];
  }

  private find(bytes: string): Find[] {
    const finds = this.findAsWritten(bytes);
    const plain = unescaped(bytes);
    if (plain.bytes === bytes) return finds;
    for (const find of this.findAsWritten(plain.bytes)) {
      const [start, end] = plain.spanIn(find.start, find.end);
      finds.push({ start, end, shown: find.shown });
    }
    return finds.sort((a, b) => a.start - b.start || b.end - a.end);
  }

  private findAsWritten(bytes: string): Find[] {
    const finds: Find[] = [];
    for (let start = 0; start + SHORTEST_SECRET <= bytes.length; start++) {
      const bits = this.index[this.slotOf(bytes, start)]!;
      if (bits === 0) continue;
      for (const length of this.lengths) {
        const end = start + length;
        const shown =
          bits & (1 << length) && end <= bytes.length ? this.shownFor.get(bytes.slice(start, end)) : undefined;
        if (shown === undefined) continue;
        if (length < SHORTEST_IN_A_WORD && isInWord(bytes, start, end)) continue;
        finds.push({ start, end, shown });
        break;
      }
    }
    return finds;
  }

  private slotOf(bytes: string, at: number): number {
    const four =
      bytes.charCodeAt(at) |
      (bytes.charCodeAt(at + 1) << 8) |
      (bytes.charCodeAt(at + 2) << 16) |
      (bytes.charCodeAt(at + 3) << 24);
    return (Math.imul(four, 0x9e3779b1) >>> (32 - MOST_INDEX_BITS)) & (this.index.length - 1);
  }

  private list(bytes: string, shown: string): void {
    if (bytes.length < SHORTEST_SECRET || this.shownFor.has(bytes)) return;
    this.shownFor.set(bytes, shown);
    if (!this.lengths.includes(bytes.length)) this.lengths = [...this.lengths, bytes.length].sort((a, b) => b - a);
    const isCrowded = this.size * 16 > this.index.length && this.index.length < 2 ** MOST_INDEX_BITS;
    if (isCrowded) this.index = new Int32Array(2 ** MOST_INDEX_BITS);
    for (const each of isCrowded ? this.shownFor.keys() : [bytes])
      this.index[this.slotOf(each, 0)]! |= 1 << each.length;
  }
}

export const masker = (masks: Iterable<Mask>): ((text: string) => string) => new Masker(masks).mask;
