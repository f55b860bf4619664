// Measures what `loadlab run` costs the test itself, for docs/performance.md. Exits 1 if a target is missed.
// Twenty users send without a pause, so whatever loadlab or the browser takes shows as fewer requests at the server.
// A ratio is the median of the rounds' ratios. JMeter and Locust are not measured.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import pidtree from 'pidtree';
import pidusage from 'pidusage';
import { launchBrowser } from '../tests/browser/browser.js';

await import('../scripts/build.js');
const { bundledPath } = await import('../dist/paths.js');
const { BALLAST } = await import('../dist/run/engines/k6.js');
const { ensureTool } = await import('../dist/setup/tools.js');

const USERS = 20;
const SETTLING_SECONDS = 1.5;
const { values: flags } = parseArgs({
  strict: false,
  options: { rounds: { type: 'string', default: '9' }, seconds: { type: 'string', default: '4' } },
});
const [rounds, seconds] = [Number(flags.rounds), Number(flags.seconds)];
const duration = Math.ceil(SETTLING_SECONDS + seconds + 0.5);

const folder = mkdtempSync(join(tmpdir(), 'loadlab-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const results = join(folder, 'results');

// As little server as there can be, so that k6 is the limit. Each request is small enough to come in one piece.
let received = 0;
const server = createServer((socket) =>
  socket
    .on('data', () => (received++, socket.write('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok')))
    .on('error', () => {}),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${server.address().port}`;
const scenario = { url, route: '/orders', users: USERS, rampUp: '0s', duration: `${duration}s`, think: ['0s', '0s'] };
writeFileSync(join(folder, 'orders.yaml'), JSON.stringify(scenario));

const k6 = await ensureTool('k6');
function startK6(args = [], more = {}) {
  const load = { USERS, RAMP_UP_SECONDS: 0, DURATION_SECONDS: duration, THINK_MIN_MS: 0, THINK_MAX_MS: 0 };
  const env = { ...k6.env, ...load, ...more, BASE_URL: url, APIPATH: scenario.route };
  return execa(k6.command, ['run', '--address=', ...args, bundledPath('k6', 'think-time.js')], { env });
}
const startLoadlab = (...args) =>
  execa(process.execPath, [bundledPath('bin', 'loadlab.js'), 'run', 'orders.yaml', '--json', '-', ...args], {
    cwd: folder,
  });

async function cpuMsOf(pids) {
  const readings = await Promise.all(pids.map((pid) => pidusage(pid).catch(() => ({ ctime: 0 }))));
  return readings.reduce((sum, { ctime }) => sum + ctime, 0);
}

function bytesOnDisk() {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
}

/** Measures the middle of one load. `groups` has the processes whose CPU is wanted, under their names. */
async function measure(subprocess, groups = () => ({})) {
  received = 0;
  while (received === 0) await Promise.race([setTimeout(20), subprocess.then(() => assert.fail('Nothing was sent.'))]);
  await setTimeout(1000 * SETTLING_SECONDS);
  const named = Object.entries({ all: [subprocess.pid, ...(await pidtree(subprocess.pid))], ...(await groups()) });
  const read = async () => ({
    cpuMs: await Promise.all(named.map(([, pids]) => cpuMsOf(pids))),
    ...{ received, bytes: bytesOnDisk(), ms: performance.now() },
  });
  const before = await read();
  await setTimeout(1000 * seconds);
  const after = await read();
  const { stdout } = await subprocess;
  if (stdout.startsWith('{')) assert.equal(JSON.parse(stdout).variants[0].runs[0].summary.requests, received);
  for (const path of [results, join(folder, 'k6.json')]) rmSync(path, { recursive: true, force: true });
  const [requests, ms] = [after.received - before.received, after.ms - before.ms];
  const cores = Object.fromEntries(named.map(([name], at) => [name, (after.cpuMs[at] - before.cpuMs[at]) / ms]));
  return {
    perSecond: (1000 * requests) / ms,
    cpuMicroseconds: (1000 * cores.all * ms) / requests,
    bytes: (after.bytes - before.bytes) / requests,
    ...cores,
  };
}

function underLoadlab() {
  const subprocess = startLoadlab();
  return measure(subprocess, () => ({ loadlab: [subprocess.pid] }));
}

async function withLivePage() {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const session = await browser.newBrowserCDPSession();
    const subprocess = startLoadlab('--live');
    subprocess.stderr.on('data', (text) => {
      const [, address] = /Live page: (\S+)/.exec(text) ?? [];
      if (address) void page.goto(address);
    });
    return await measure(subprocess, async () => {
      assert.match(await page.title(), /^Provisional/);
      const { processInfo } = await session.send('SystemInfo.getProcessInfo');
      return { loadlab: [subprocess.pid], browser: processInfo.map(({ id }) => id) };
    });
  } finally {
    await browser.close();
  }
}

const contenders = [
  { name: 'k6 with no output', run: () => measure(startK6()) },
  { name: 'k6 with no output, and the ballast', run: () => measure(startK6([], BALLAST)) },
  { name: 'k6 `--out json`', run: () => measure(startK6(['--out', `json=${join(folder, 'k6.json')}`])) },
  { name: '`loadlab run`', run: underLoadlab },
  { name: '`loadlab run --live`, open in Chromium', run: withLivePage },
].map((contender) => ({ ...contender, runs: [] }));
for (let round = 0; round < rounds; round++) {
  for (const { name, run, runs } of round % 2 ? contenders.toReversed() : contenders) {
    runs.push(await run());
    console.error(name, JSON.stringify(runs.at(-1)));
  }
}
server.close();
pidusage.clear();

const [bare, , json, recorded, live] = contenders;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ratios = (key, { runs }, other) => runs.map((run, round) => run[key] / other.runs[round][key]);
const ranged = (values) =>
  `${median(values).toFixed(2)} (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;

console.log(
  '| Load sent by | Requests/s | Against no output | CPU a request | Disk a request | loadlab itself | Browser |',
);
console.log('| --- | --: | --: | --: | --: | --: | --: |');
for (const contender of contenders) {
  const typical = (key) => median(contender.runs.map((run) => run[key]));
  const share = (key) => (typical(key) === undefined ? '' : `${(100 * typical(key)).toFixed(1)}% of a core`);
  const cells = [
    typical('perSecond').toFixed(0),
    contender === bare ? '' : ranged(ratios('perSecond', contender, bare)),
    `${typical('cpuMicroseconds').toFixed(0)} µs`,
    `${typical('bytes').toFixed(0)} B`,
    ...['loadlab', 'browser'].map(share),
  ];
  console.log(`| ${contender.name} | ${cells.join(' | ')} |`);
}

console.log('\n| Figure | Target | Measured | Result |\n| --- | --- | --- | --- |');
for (const [figure, values, bound, limit] of [
  ['Requests under loadlab, over k6 with no output', ratios('perSecond', recorded, bare), 'at least', 0.95],
  ["Disk under loadlab, over k6's JSON", ratios('bytes', recorded, json), 'at most', 0.1],
  ['Requests with the live page, over those without', ratios('perSecond', live, recorded), 'at least', 0.95],
]) {
  const isMet = bound === 'at least' ? median(values) >= limit : median(values) <= limit;
  console.log(`| ${figure} | ${bound} ${limit} | ${ranged(values)} | ${isMet ? 'pass' : 'FAIL'} |`);
  if (!isMet) process.exitCode = 1;
}
console.log(
  `\nMedian and range of ${rounds} rounds of ${seconds} s with ${USERS} users. k6 ${k6.version}, ${availableParallelism()} cores of ${cpus()[0].model}.`,
);
