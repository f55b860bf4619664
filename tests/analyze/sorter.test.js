import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Sorter } from '../../dist/analyze/measure/samples/sort.js';
import { countBelow, valueAt } from '../../dist/analyze/measure/samples/sorted.js';

const whole = fc.oneof(fc.nat(5), fc.nat(2000), fc.integer({ min: 2 ** 18 - 2, max: 2 ** 18 + 2 }), fc.nat(6e8));
const fractional = fc.oneof(
  fc.constant(0),
  fc.nat(1000).map((nanoseconds) => 100 + nanoseconds / 1e6),
  fc.double({ min: 0, max: 6e8, noNaN: true }),
);

for (const [Values, value] of [
  [Uint32Array, whole],
  [Float64Array, fractional],
]) {
  test(`a sorter of ${Values.name} gives what a plain sort gives, part after part`, () => {
    const sorter = new Sorter(Values);
    const property = fc.property(fc.array(value, { maxLength: 200, size: 'max' }), fc.nat(), (numbers, place) => {
      const cut = place % (numbers.length + 1);
      sorter.add(Values.from(numbers), cut, numbers.length);
      sorter.add(Values.from(numbers), 0, cut);
      const part = sorter.take();
      const sorted = numbers.toSorted((a, b) => a - b);
      assert.deepEqual(
        Array.from({ length: part.count }, (_, rank) => valueAt(part, rank)),
        sorted,
      );
      assert.equal(
        part.totalMs,
        sorted.reduce((total, each) => total + each, 0),
      );
      for (const limit of numbers.slice(0, 3)) {
        assert.equal(countBelow(part, limit, false), sorted.indexOf(limit));
        assert.equal(countBelow(part, limit, true), sorted.lastIndexOf(limit) + 1);
      }
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
}
