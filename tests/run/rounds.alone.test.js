import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import getPort from 'get-port';
import { isInUse } from '../../dist/process/ready.js';
import { matrix, wide } from '../wide.js';
import { committed } from './repository.js';
import { filesNamed, loadlab, readJson, recordingServer, until, workFolder } from './support.js';

/** Its work is a call to the database. It is slow for its first second of requests, as a JVM is. */
const service = (name, workMs) => `const { createServer, get } = require('node:http');
if (process.env.ADMIN_PORT) createServer().listen(process.env.ADMIN_PORT, '127.0.0.1');
let firstMs;
createServer((request, response) => {
  const token = 'tk-' + require('node:crypto').randomUUID();
  if (request.url === '/login') return console.log('issued', token), response.end(JSON.stringify({ token }));
  const isCold = Date.now() - (firstMs ??= Date.now()) < 1000;
  const call = [process.env.DATABASE, '${name}', process.env.PORT, ${workMs}].join('/');
  setTimeout(() => get(call, (reply) => reply.pipe(response.writeHead(reply.statusCode))), isCold ? 900 : 0);
}).listen(process.env.PORT, '127.0.0.1');
`;

const callOf = ({ url, timeMs }) => {
  const [, side, port, workMs] = url.split('/');
  return { side, port, workMs: Number(workMs), timeMs };
};

/** `work` gets each call to the database that both sides share, and may give a status. */
async function repository(t, scenario, { workMs = 100, work = (call) => setTimeout(call.workMs), files } = {}) {
  const database = await recordingServer(t, async (request, response) =>
    response.writeHead((await work(callOf(request))) ?? 200).end(),
  );
  const env = { DATABASE: database.url, ...scenario.env };
  const { folder, write } = await committed(t, {
    'service.cjs': service('main', 100),
    'shop.yaml': { command: 'node service.cjs', calls: false, ...scenario, env },
    ...files,
  });
  write('service.cjs', service('branch', workMs));
  const start = (...flags) => loadlab(folder, ['run', 'shop.yaml', '--against', 'main', '--json', '-', ...flags]);
  return { folder, start, calls: () => database.received.map(callOf) };
}

const runsOf = ({ stdout }) => JSON.parse(stdout).variants.flatMap(({ runs }) => runs);
const pairings = (folder) => filesNamed(join(folder, 'results'), /^run\.json$/).map((file) => readJson(file).paired);
const batchIn = (folder) => dirname(filesNamed(join(folder, 'results'), /^batch\.json$/).at(-1));
const steady = { route: '/', users: 2, duration: '2s' };

for (const engine of matrix(['k6', 'jmeter', 'locust'])) {
  test(`${engine}: both sides are loaded warm, and the tokens of both are masked`, async (t) => {
    const { folder, start } = await repository(t, {
      ...{ engine, users: 2, duration: '3s', repeat: 1 },
      login: [{ route: '/login', method: 'POST', capture: { token: '$.token' } }],
      flows: [{ name: 'Buy', steps: [{ route: '/buy', headers: { Authorization: 'Bearer {{token}}' } }] }],
    });
    const result = await start();
    assert.equal(result.exitCode, 0, result.stderr);
    const runs = runsOf(result);
    for (const { summary } of runs) assert.ok(summary.latencyMs.all.max < 900, 'a cold request');
    for (const file of filesNamed(join(folder, 'results'), /./)) {
      const text = String(file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file));
      assert.doesNotMatch(text, /tk-[\da-f]{8}/, file);
    }
    // Two engines may be too much for a small machine.
    if (engine !== 'k6' && /take turns instead, and/.test(result.stderr))
      return assert.deepEqual(pairings(folder), ['in-turn', 'in-turn']);
    assert.deepEqual(pairings(folder), ['together', 'together'], result.stderr);
    const [first, second] = runs.map(({ startedAt }) => Date.parse(startedAt));
    assert.ok(Math.abs(first - second) < 2500, `${first - second} ms apart`);
  });
}

test("a user's own JMeter plan loads each side at its own port", wide, async (t) => {
  const plan = readFileSync(new URL('own-plan.jmx', import.meta.url), 'utf8')
    .replace(
      /.*HTTPSampler.domain.*\n.*HTTPSampler.port.*/,
      '<stringProp name="HTTPSampler.path">${__P(baseUrl)}/</stringProp>',
    )
    .replace('loops">2', 'loops">10');
  const { folder, start } = await repository(
    t,
    { jmeter: 'own.jmx', repeat: 1 },
    { workMs: 400, files: { 'own.jmx': plan } },
  );
  const result = await start();
  assert.equal(result.exitCode, 0, result.stderr);
  assert.match(result.stderr, /main and Working tree, together/);
  const [main, branch] = runsOf(result).map(({ summary }) => summary);
  assert.deepEqual([main.succeeded, branch.succeeded, pairings(folder).length], [20, 20, 2]);
  assert.ok(main.latencyMs.all.p50 < 400 && branch.latencyMs.all.min >= 400);
});

test('a regression that fills a shared lock slows both sides, and still fails the gate', async (t) => {
  let free = Promise.resolve();
  const work = ({ workMs }) => (free = free.then(() => setTimeout(workMs / 5)));
  const script = `import http from 'k6/http';
    export const options = { vus: 2, duration: '2s' };
    export default () => void http.get(__ENV.BASE_URL);`;
  const { folder, start } = await repository(t, { k6: 'load.js' }, { workMs: 300, work, files: { 'load.js': script } });
  const { exitCode, stderr } = await start('--gate');
  assert.match(stderr, /Beside the other side, main's p\d+ was .*\nThe two sides take turns instead/);
  assert.equal(exitCode, 1, stderr);
  assert.deepEqual(new Set(pairings(folder)), new Set(['in-turn']));
});

test('failures that only the other side causes are in no report', async (t) => {
  const busy = { main: 0, branch: 0 };
  async function work({ side, workMs }) {
    const isRefused = busy[side === 'main' ? 'branch' : 'main'] > 0;
    busy[side]++;
    await setTimeout(workMs);
    busy[side]--;
    return isRefused ? 503 : 200;
  }
  const { start } = await repository(t, { ...steady, repeat: 1, warmup: '0s' }, { work });
  const result = await start();
  assert.match(result.stderr, /Some requests failed.*\nThe two sides take turns instead/);
  assert.deepEqual(
    runsOf(result).map(({ summary }) => summary.failed),
    [0, 0],
  );
});

test('stopUnless stops a side that is loaded beside the other, and again in its turn', async (t) => {
  const scenario = { ...steady, users: 8, duration: '8s', repeat: 1, warmup: '0s', stopUnless: ['error-rate<20%'] };
  const work = ({ side }) => setTimeout(20, side === 'branch' ? 500 : 200);
  const { start } = await repository(t, scenario, { work });
  const result = await start();
  assert.match(result.stderr, /Working tree did not finish its run.*stopUnless.*\nThe two sides take turns/);
  assert.deepEqual(
    runsOf(result).map(({ status }) => status),
    ['complete', 'partial'],
  );
});

test('a service that cannot start beside its twin takes turns', async (t) => {
  const env = { ADMIN_PORT: await getPort({ host: '127.0.0.1' }) };
  const { folder, start } = await repository(t, { ...steady, env, repeat: 1, warmup: '0s' });
  const { exitCode, stderr } = await start();
  assert.equal(exitCode, 0, stderr);
  assert.deepEqual(pairings(folder), ['in-turn', 'in-turn']);
});

for (const signal of matrix(['SIGINT', 'SIGKILL'])) {
  test(`${signal} ends both sides, and what they leave passes no gate`, async (t) => {
    const { folder, start, calls } = await repository(t, { ...steady, duration: '1m', warmup: '0s' });
    const running = start('--gate');
    const hasLoad = (side) => calls().filter((call) => call.side === side).length > 30;
    await until(() => hasLoad('main') && hasLoad('branch'), 'load on both');
    running.kill(signal);
    await running;
    for (const port of new Set(calls().map((call) => call.port)))
      await until(async () => !(await isInUse(`http://127.0.0.1:${port}`)), 'the servers to end');
    const again = await loadlab(folder, ['report', batchIn(folder), '--gate', '--json', '-']);
    assert.equal(again.exitCode, 3, again.stderr);
    assert.deepEqual(
      runsOf(again).map(({ status }) => status),
      ['partial', 'partial'],
    );
  });
}

test('rounds are added while a budget is unknown, and end at --max-time', async (t) => {
  // In each run the second variant is far to one side of its limit, and in the next as far to the other.
  const folder = workFolder(t);
  const batch = () => filesNamed(join(folder, 'results'), /^batch\.json$/)[0];
  const { url } = await recordingServer(t, (request, response) => {
    const delayMs = request.url === '/a' ? 60 : readJson(batch()).repeat % 2 ? 50 : 110;
    void setTimeout(delayMs).then(() => response.end());
  });
  const variants = ['a', 'b'].map((name) => ({ name, route: `/${name}` }));
  const scenario = join(workFolder(t, { 'two.yaml': { url, users: 4, duration: '1s', variants } }), 'two.yaml');
  const { exitCode, stderr } = await loadlab(folder, [
    'run',
    scenario,
    '--budget',
    'p50<+2%',
    '--gate',
    '--max-time',
    '15s',
  ]);
  assert.match(stderr, /so another follows[^]*a --max-time of 15 s allows no more/);
  assert.equal(exitCode, 3, stderr);
  const { repeat, mostRounds } = readJson(batch());
  assert.ok(repeat >= 2 && repeat <= mostRounds, `${repeat} of ${mostRounds}`);
  assert.equal(readdirSync(join(batchIn(folder), 'runs')).length, 2 * repeat);
});
