import type { Durations, SampleBlock } from '../../../model/recording.js';
import { sortedFloats } from './sort-floats.js';
import type { SortedPart } from './sorted.js';

/** The kind of array that holds any of the blocks' latencies. */
export function durationsLike(blocks: readonly SampleBlock[]): Uint32ArrayConstructor | Float64ArrayConstructor {
  return blocks.every((block) => block.latencyMs instanceof Uint32Array) ? Uint32Array : Float64Array;
}

const longestCountedMs = 1 << 18;

/** Values that lie close together are quicker read off their counts than sorted. */
function sortedWholes(distinct: Uint32Array, repeats: Uint32Array): Uint32Array {
  let most = 0;
  for (let index = 0; index < distinct.length; index++) if (distinct[index]! > most) most = distinct[index]!;
  if (most >= longestCountedMs || most > 32 * distinct.length) return distinct.slice().sort();
  const values = new Uint32Array(distinct.length);
  for (let value = 0, index = 0; index < values.length; value++) {
    values[index] = value;
    index += Number(repeats[value] !== 0);
  }
  return values;
}

/** Gathers latencies into one sorted part after another. Whole milliseconds are counted, so that each is sorted once. */
export class Sorter {
  private gathered: Durations;
  private length = 0;
  /** How often each value was added. */
  private readonly repeats: Uint32Array | null;

  constructor(private readonly Values: ReturnType<typeof durationsLike>) {
    this.gathered = new Values(0);
    this.repeats = Values === Uint32Array ? new Uint32Array(longestCountedMs) : null;
  }

  add(values: Durations, from: number, to: number): void {
    if (this.length + to - from > this.gathered.length) {
      const before = this.gathered.subarray(0, this.length);
      (this.gathered = new this.Values(2 * this.length + to - from)).set(before);
    }
    const { gathered, repeats } = this;
    let { length } = this;
    for (let index = from; index < to; index++) {
      const value = values[index]!;
      if (repeats === null || value >= longestCountedMs || repeats[value]!++ === 0) gathered[length++] = value;
    }
    this.length = length;
  }

  /** All that was added since the last call. */
  take(): SortedPart {
    const { repeats } = this;
    const gathered = this.gathered.subarray(0, this.length);
    const values = gathered instanceof Float64Array ? sortedFloats(gathered) : sortedWholes(gathered, repeats!);
    const upTo = repeats && new Uint32Array(values.length);
    let count = 0;
    let totalMs = 0;
    for (let index = 0; index < values.length; index++) {
      const value = values[index]!;
      let times = 1;
      if (repeats !== null && value < longestCountedMs) {
        times = repeats[value]!;
        repeats[value] = 0;
      }
      count += times;
      totalMs += value * times;
      if (upTo !== null) upTo[index] = count;
    }
    this.length = 0;
    return { values, upTo, count, totalMs };
  }
}
