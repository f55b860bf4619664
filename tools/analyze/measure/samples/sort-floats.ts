import { addUp } from '../../numbers.js';

const fewValues = 32;
/** Which half of a float holds its leading bits. */
const high = new Uint8Array(Uint16Array.of(1).buffer)[0]!;

interface Piles {
  /** Each value's two halves. */
  words: Int32Array;
  least: number;
  most: number;
  shift: number;
}

/** Zeros are left out, since they lie far below any other value. */
function findRange(piles: Piles): void {
  const { words } = piles;
  for (let index = high; index < words.length; index += 2) {
    if (words[index]! < piles.least && words[index]! > 0) piles.least = words[index]!;
    if (words[index]! > piles.most) piles.most = words[index]!;
  }
}

/** Advances each value's pile in `next`, and puts the value there. */
function deal(values: Float64Array, { words, least, shift }: Piles, next: Uint32Array, dealt: Float64Array): void {
  for (let index = 0; index < values.length; index++) {
    dealt[next[Math.max(0, words[2 * index + high]! - least) >> shift]!++] = values[index]!;
  }
}

function sortPiles(values: Float64Array, ends: Uint32Array): void {
  for (let pile = 0, from = 0; from < values.length; from = ends[pile++]!) {
    const to = ends[pile]!;
    if (to - from > fewValues) values.subarray(from, to).sort();
    for (let index = from + 1; index < to; index++) {
      const value = values[index]!;
      let slot = index;
      for (; slot > from && values[slot - 1]! > value; slot--) values[slot] = values[slot - 1]!;
      values[slot] = value;
    }
  }
}

/** A sorted copy of values that are not negative. Their leading bits rise as they do, and deal them into small piles. */
export function sortedFloats(values: Float64Array): Float64Array {
  const { length } = values;
  if (length <= fewValues) return values.slice().sort();
  const piles = {
    words: new Int32Array(values.buffer, values.byteOffset, 2 * length),
    least: 2 ** 31 - 1,
    most: 0,
    shift: 0,
  };
  findRange(piles);
  while (Math.max(0, piles.most - piles.least) >> piles.shift >= length) piles.shift++;
  const [next, dealt] = [new Uint32Array(length + 1), new Float64Array(length)];
  // The first deal only counts.
  deal(values, piles, next.subarray(1), dealt);
  addUp(next);
  deal(values, piles, next, dealt);
  sortPiles(dealt, next);
  return dealt;
}
