// Measures three ways to load two services for a comparison: `node bench/gate/designs.js [--rounds 10] [--slower 1.4] [--lock]`.
// With --lock, the services' work is done in a database that they share, by users who keep it busy with one endpoint.
// Turns of a second are steadier than loading both at once, but a login, a long journey or JMeter's start outlasts a turn.
// Loading both at once hides a slower shared lock, which is why --against also runs the ref alone.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import getPort from 'get-port';
import { machine, SLOWED, startNeighbours, WORK, workWith } from './shared.js';

const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '10' },
    slower: { type: 'string', default: '1' },
    neighbours: { type: 'string', default: '2' },
    seed: { type: 'string', default: '1' },
    lock: { type: 'boolean' },
  },
});

await import('../../scripts/build.js');
const { startChild } = await import('../../dist/process/child.js');
const { answers, waitUntilReady } = await import('../../dist/process/ready.js');
const { ensureTool } = await import('../../dist/setup/tools.js');

const SECONDS = 4;
const k6 = await ensureTool('k6');
const scratch = mkdtempSync(join(tmpdir(), 'loadlab-designs-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

const executor = flags.lock
  ? { executor: 'constant-vus', vus: 2 }
  : { executor: 'constant-arrival-rate', rate: 10, preAllocatedVUs: 10 };
writeFileSync(
  join(scratch, 'load.js'),
  `import http from 'k6/http';
export const options = { scenarios: { load: { ...${JSON.stringify(executor)}, duration: __ENV.SECONDS + 's' } } };
export default () => ${JSON.stringify(flags.lock ? [SLOWED] : Object.keys(WORK))}.forEach((label) =>
  console.log([label, http.get(__ENV.URL + '/' + label).timings.duration].join()));`,
);

/** Gives each request's label and latency. */
async function load({ url }, seconds) {
  const args = ['run', '--address=', '--quiet', '--log-format=raw', join(scratch, 'load.js')];
  const { stderr } = await execa(k6.command, args, { env: { ...k6.env, URL: url, SECONDS: String(seconds) } });
  return [...stderr.matchAll(/^(\w+),([\d.]+)$/gm)].map(([, label, ms]) => ({ label, ms: Number(ms) }));
}

async function inTurns(sides, order, seconds) {
  const samples = [[], []];
  for (const side of order) samples[side].push(...(await load(sides[side], seconds)));
  return samples;
}

const designs = {
  'whole runs in turn': (sides, [a, b]) => inTurns(sides, [a, b], SECONDS),
  'turns of a second': (sides, [a, b]) => inTurns(sides, [a, b, b, a, a, b, b, a], SECONDS / 4),
  'both at once': (sides) => Promise.all(sides.map((side) => load(side, SECONDS))),
};

async function startDatabase() {
  let free = Promise.resolve();
  const server = createServer((request, response) => {
    free = free.then(() => setTimeout(2 * Number(request.url.slice(1)))).then(() => response.end());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

async function startService(factor, env) {
  const [port, cwd] = [await getPort({ host: '127.0.0.1' }), mkdtempSync(join(scratch, 'side-'))];
  writeFileSync(join(cwd, 'work.json'), workWith(factor));
  const args = [fileURLToPath(new URL('service.cjs', import.meta.url))];
  const child = startChild({
    name: 'The service',
    command: process.execPath,
    args,
    cwd,
    env: { ...env, PORT: `${port}` },
  });
  const url = `http://127.0.0.1:${port}`;
  await waitUntilReady(child, { check: () => answers(url), timeoutSeconds: 30 });
  return { url, stop: child.stop };
}

const env = flags.lock ? { DATABASE_URL: await startDatabase() } : {};
const stopNeighbours = startNeighbours(Number(flags.neighbours), Number(flags.seed));
const pairs = Object.fromEntries(Object.keys(designs).map((name) => [name, []]));
for (let round = 0; round < Number(flags.rounds); round++) {
  const sides = await Promise.all([1, Number(flags.slower)].map((factor) => startService(factor, env)));
  await Promise.all(sides.map((side) => load(side, 1)));
  for (const name in pairs) pairs[name].push(await designs[name](sides, round % 2 ? [1, 0] : [0, 1]));
  await Promise.all(sides.map((side) => side.stop()));
}
stopNeighbours();

const percentile = (values, rank) => values.toSorted((a, b) => a - b)[Math.ceil((rank * values.length) / 100) - 1];
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The ratio of the two sides' percentiles for these labels, and its standard deviation between rounds. */
function summary(rounds, labels, rank) {
  const figureOf = (samples, name) =>
    percentile(
      samples.flatMap(({ label, ms }) => (label === name ? ms : [])),
      rank,
    );
  const byLabel = labels.map((name) =>
    rounds.map(([first, second]) => Math.log(figureOf(second, name) / figureOf(first, name))),
  );
  const variances = byLabel.map(
    (logs) => (mean(logs.map((log) => (log - mean(logs)) ** 2)) * logs.length) / (logs.length - 1),
  );
  return `p${rank} ${Math.exp(mean(byLabel.flat())).toFixed(2)} ± ${(100 * Math.sqrt(mean(variances))).toFixed(0)}%`;
}

const labels = Number(flags.slower) === 1 && !flags.lock ? Object.keys(WORK) : [SLOWED];
console.log(`Ratios of ${labels.join(', ')} over ${flags.rounds} rounds, on ${machine}:`);
for (const [name, rounds] of Object.entries(pairs))
  console.log(name.padEnd(20), [10, 50, 95].map((rank) => summary(rounds, labels, rank)).join('; '));
