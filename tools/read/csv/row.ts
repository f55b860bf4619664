import { ascii, digitsAt, viewOf } from '../bytes/ascii.js';
import type { SpanCache } from '../bytes/span-cache.js';
import { SPARE_BYTES } from '../format.js';
import { limits } from '../limits.js';

const { SPACE } = ascii;
export const ABSENT = -1;

export function unescaped(field: string): string {
  return field.replaceAll('""', '"');
}

/** One record, as positions in a buffer. A field lies inside its quotes, and a quote in it is still doubled. */
export class Row {
  bytes: Buffer = Buffer.alloc(0);
  view = viewOf(this.bytes);
  count = 0;
  readonly starts = new Int32Array(limits.columns);
  readonly ends = new Int32Array(limits.columns);

  pointAt(bytes: Buffer): void {
    if (bytes === this.bytes) return;
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }

  /** Takes fields that are already text. */
  fill(fields: string[]): void {
    const escaped = fields.slice(0, limits.columns).map((field) => field.replaceAll('"', '""'));
    this.pointAt(Buffer.from(escaped.join('\0') + '\0'.repeat(SPARE_BYTES)));
    this.count = escaped.length;
    let position = 0;
    escaped.forEach((field, column) => {
      this.starts[column] = position;
      this.ends[column] = position += Buffer.byteLength(field);
      position++;
    });
  }

  trim(): void {
    const { bytes, starts, ends } = this;
    for (let column = 0; column < this.count; column++) {
      while (starts[column]! < ends[column]! && bytes[starts[column]!] === SPACE) starts[column]!++;
      while (starts[column]! < ends[column]! && bytes[ends[column]! - 1] === SPACE) ends[column]!--;
    }
  }

  text(column: number): string {
    return column === ABSENT ? '' : unescaped(this.bytes.toString('utf8', this.starts[column], this.ends[column]));
  }

  texts(): string[] {
    return Array.from({ length: this.count }, (_, column) => this.text(column));
  }

  /** -1 unless the field is digits alone. */
  digits(column: number): number {
    return digitsAt(this.view, this.starts[column]!, this.ends[column]!);
  }

  /** For a column that mostly repeats the row before. */
  lookUpRepeated<Value>(cache: SpanCache<Value>, column: number): Value {
    return cache.getRepeated(this.view, column < 0 ? 0 : this.starts[column]!, column < 0 ? 0 : this.ends[column]!);
  }

  lookUp<Value>(cache: SpanCache<Value>, column: number): Value {
    return cache.get(this.view, column < 0 ? 0 : this.starts[column]!, column < 0 ? 0 : this.ends[column]!);
  }
}
