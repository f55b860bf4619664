import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { call, fixedPool, nextReading, onlyLinux, startApi, times } from './support.js';

const THREADS = 4;
const post = (body) => ({ method: 'POST', headers: { 'content-type': 'application/json' }, body });
const registration = {
  options: post('{"LotteryUid":"a-1"}'),
  text: '{"LotteryUid":"a-1","RespSign":"OK"}',
  waitMs: 100,
};
const sample = { text: '1', waitMs: 100 };
const values = { text: '["value1","value2"]', waitMs: 3000 };
const routes = [
  { path: '/Registration/ThreadSleep', blocks: true, ...registration },
  { path: '/Registration/TaskDelay', ...registration },
  { path: '/Registration/ValueTaskDelay', ...registration },
  { path: '/Registration/TaskDelayTwice', ...registration },
  { path: '/api/sample/sync', blocks: true, ...sample },
  { path: '/api/sample/async', ...sample },
  { path: '/api/values/sync', blocks: true, ...values },
  { path: '/api/values/async', ...values },
  { path: '/api/values/task-run', blocks: true, ...values },
  { path: '/api/values/sync-over-async', ...values },
];

/** A timer may fire one tick of the system's clock early, and a route may use two. */
const TIMER_SLACK_MS = 35;

let api;
before(async () => (api = await startApi(fixedPool(THREADS))));
after(() => api.stop());

test('each route waits for its default time and gives its answer', async () => {
  await times(routes.length, async (index) => {
    const { path, options, text, waitMs } = routes[index];
    const answer = await call(api.url + path, options);
    assert.deepEqual([answer.status, answer.text], [200, text], path);
    assert.ok(answer.ms > waitMs - TIMER_SLACK_MS, `${path} took ${answer.ms} ms`);
  });
});

test('blocking routes take turns on the threads', async () => {
  for (const { path, options } of routes.filter(({ blocks }) => blocks)) {
    const answers = await times(THREADS + 1, () => call(`${api.url}${path}?waitMs=250`, options));
    const slowestMs = Math.max(...answers.map(({ ms }) => ms));
    assert.ok(slowestMs > 2 * 250 - TIMER_SLACK_MS, `${path} took ${slowestMs} ms`);
  }
});

test('awaiting routes hold no thread, and waitMs sets their wait', async () => {
  const awaiting = routes.filter(({ path }) => /Delay|\/async/.test(path));
  const answers = await times(awaiting.length * 80, (index) => {
    const { path, options } = awaiting[index % awaiting.length];
    return call(`${api.url}${path}?waitMs=500`, options);
  });
  // Had one of them blocked, its 80 requests would have taken 10 s on four threads.
  for (const { status, ms } of answers) assert.ok(status === 200 && ms > 500 - TIMER_SLACK_MS && ms < 8000, `${ms} ms`);
});

test('every route can do work in place of its wait', async () => {
  const before = await nextReading(api.probeFile);
  for (const { path, options } of [...routes, { path: '/' }]) {
    const { status, ms } = await call(`${api.url}${path}?waitMs=0&work=50000`, options);
    assert.ok(status === 200 && ms > 10 && ms < values.waitMs - TIMER_SLACK_MS, `${path} took ${ms} ms`);
  }
  assert.ok((await nextReading(api.probeFile)).cpuSeconds - before.cpuSeconds > 0.1);
});

test('work is CPU time, also when threads share the cores', onlyLinux, async () => {
  const before = await nextReading(api.probeFile);
  await times(8, () => call(`${api.url}/api/sample/async?waitMs=0&work=200000`));
  const seconds = (await nextReading(api.probeFile)).cpuSeconds - before.cpuSeconds;
  assert.ok(seconds > 1.5 && seconds < 3, `${seconds} s`);
});

test('a parameter out of bounds gets 400, with its name', async () => {
  for (const { path, options } of [...routes, { path: '/' }]) {
    for (const query of ['waitMs=-1', 'waitMs=60001', 'waitMs=1s', 'work=-1', 'work=1000001', 'work=9999999999']) {
      const { status, text } = await call(`${api.url}${path}?${query}`, options);
      assert.equal(status, 400, `${path}?${query}`);
      assert.match(text, new RegExp(query.split('=')[0], 'i'));
    }
  }
});

test('a registration needs JSON with a LotteryUid, in any letter case', async () => {
  const url = `${api.url}/Registration/TaskDelay?waitMs=0`;
  assert.equal(JSON.parse((await call(url, post('{"lotteryUid":"抽選"}'))).text).LotteryUid, '抽選');
  for (const body of ['', '{', '{}']) assert.equal((await call(url, post(body))).status, 400, body);
});

test('the page is a small table, sorted by revenue', async () => {
  const { status, text } = await call(`${api.url}/`);
  const revenues = [...text.matchAll(/<td>(\d+\.\d\d)<\/td><\/tr>/g)].map(([, revenue]) => Number(revenue));
  assert.deepEqual([status, revenues.length], [200, 20]);
  assert.ok(revenues.every((revenue, row) => row === 0 || revenue <= revenues[row - 1]));
  assert.ok(text.length < 2000);
});

test('the database routes say when there is no database', async () => {
  for (const route of ['sync', 'async']) {
    const { status, text } = await call(`${api.url}/api/db/${route}`);
    assert.equal(status, 503);
    assert.match(text, /No database is configured\. Set LOADLAB_DATABASE/);
  }
});

test('requests are not logged', () => {
  assert.deepEqual(api.output, [`Listening on ${api.url}`]);
});
