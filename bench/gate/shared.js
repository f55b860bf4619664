// What the gate's two benchmarks have in common.
import { fork } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';

/** Each endpoint's work, in about milliseconds. */
export const WORK = { list: 5, item: 2, search: 10, checkout: 7 };
export const SLOWED = 'checkout';

export const workWith = (factor) => JSON.stringify({ ...WORK, [SLOWED]: WORK[SLOWED] * factor });

export const machine = `${availableParallelism()} cores of ${cpus()[0].model.trim()}`;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Starts programs that take the CPU at times. Returns the function that ends them. */
export function startNeighbours(count, seed) {
  const neighbours = Array.from({ length: count }, (_, index) =>
    fork(new URL('neighbour.js', import.meta.url), [String(seed * count + index)]),
  );
  const stop = () => neighbours.forEach((each) => each.kill('SIGKILL'));
  process.on('exit', stop);
  return stop;
}
