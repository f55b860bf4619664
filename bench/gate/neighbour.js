// Takes a core and leaves it again, in spells of 3 to 15 s: `node neighbour.js SEED`. It ends with whoever started it.
import { setTimeout } from 'node:timers/promises';

const [SHORTEST_MS, LONGEST_MS] = [3000, 15_000];

let state = Math.imul(Number(process.argv[2]), 0x9e3779b1);
const random = () => ((state = Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;

process.on('disconnect', () => process.exit());
for (let isBusy = random() < 0.5; ; isBusy = !isBusy) {
  const endMs = performance.now() + SHORTEST_MS + random() * (LONGEST_MS - SHORTEST_MS);
  if (isBusy) while (performance.now() < endMs);
  else await setTimeout(endMs - performance.now());
}
