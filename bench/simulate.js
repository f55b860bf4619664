// Prints how the default gate answers seeded, simulated batches: the table of docs/performance.md.
// Four labels get 30 to 200 requests in a run of 8 s, with log-normal latencies that differ by 7 to 9% between processes.
// A noisy machine has two programs that take a CPU in spells of 3 to 15 s. In a slow tail, 15% take five times as long.
// Usage: node bench/simulate.js [BATCHES]
import { changes, machines, simulate } from '../tests/analyze/simulated.js';

const batches = Number(process.argv[2] ?? 200);
const { quiet, noisy } = machines;
const rounds = { paired: 'together', most: 30 };
const longer = { seconds: 30, requests: [800, 400, 200, 120] };

const designs = {
  'Rounds, quiet': { service: quiet, ...rounds },
  'Rounds, noisy': { service: noisy, ...rounds },
  'Rounds, noisy, whole milliseconds': { service: { ...noisy, engine: 'jmeter', typicalMs: 3 }, ...rounds },
  'Rounds, noisy, a cold first run of the base': { service: noisy, ...rounds, ofBase: changes.coldStart },
  'Rounds in turn, noisy': { service: noisy, paired: 'in-turn', most: 20 },
  '`--repeat 3`, quiet': { service: quiet, paired: 'together', repeat: 3 },
  'One longer run each, quiet': { service: { ...quiet, ...longer }, repeat: 1 },
  'One longer run each, noisy': { service: { ...noisy, ...longer }, repeat: 1 },
};
const columns = {
  'Equal code': changes.none,
  '40% slower': changes.slower(1.4),
  'Twice as slow': changes.slower(2),
  'Slow tail': changes.tail,
  Failing: changes.failing,
};

console.log(`| Batch | ${Object.keys(columns).join(' | ')} |\n|---|${'--:|'.repeat(Object.keys(columns).length)}`);
for (const [name, design] of Object.entries(designs)) {
  const cells = Object.values(columns).map((change, column) => {
    const { met, missed, rounds: median } = simulate({ ...design, change }, batches, 1000 + column);
    return `${Math.round(1000 * met) / 10} / ${Math.round(1000 * missed) / 10}${'most' in design ? ` (${median})` : ''}`;
  });
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
