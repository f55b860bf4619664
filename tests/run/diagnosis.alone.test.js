// Each diagnosis on a real run that causes it, and none on a healthy one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesNamed, firstRuns, readJson, reportOf, workFolder } from './support.js';

test('real runs are told apart by what held them back', async (t) => {
  const folder = workFolder(t, {
    's.yaml': {
      stages: '0s:60,4s:60',
      budget: ['p95<500ms', 'error-rate<1%'],
      variants: [
        { name: 'thread-pool-starvation', route: '/api/sample/sync', minThreads: 4, waitMs: 200, queueLimit: 60 },
        { name: 'cpu-saturation', route: '/api/sample/async', processors: 1, waitMs: 0, work: 30000 },
        {
          name: 'concurrency-limit',
          route: '/api/db/async',
          database: true,
          waitMs: 200,
          env: { LOADLAB_DATABASE_POOL: 7 },
        },
        { name: 'none', route: '/api/sample/async', waitMs: 200 },
      ],
    },
  });
  const report = await reportOf(folder, ['run', 's.yaml']);
  const [starved, computing] = firstRuns(report);
  assert.deepEqual(
    firstRuns(report).map((run) => run.diagnoses[0].cause),
    report.variants.map(({ name }) => name),
  );
  assert.equal(report.verdict.winner, 'none');
  assert.deepEqual([computing.culprits[0].file, computing.culprits[0].call], ['Cost.cs', null]);
  assert.match(starved.errors[0].cause, /503/);
  const { threadsNeeded, threadsAvailable } = starved.diagnoses[0];
  assert.ok(
    threadsNeeded >= 9 && threadsNeeded <= 20 && threadsAvailable < threadsNeeded,
    `${threadsAvailable} of ${threadsNeeded}`,
  );
});

test('a capacity search behind nginx brackets a known limit, and leaves out its warm-up', async (t) => {
  // Four connections and 100 ms a query serve 40 requests a second.
  const server = {
    database: true,
    env: { LOADLAB_DATABASE_POOL: 4 },
    proxy: 'nginx-socket',
    route: '/api/db/async',
    waitMs: 100,
  };
  const search = {
    warmup: '1s',
    capacity: { start: 15, steps: 3, duration: '2s', cpuRounds: 1 },
    budget: ['p95<600ms'],
  };
  const folder = workFolder(t, { 's.yaml': { ...server, ...search } });
  const [{ capacity, runs }] = (await reportOf(folder, ['run', 's.yaml'])).variants;
  const rounds = filesNamed(folder, /^run\.json$/).filter((file) => file.includes('cpu-rounds'));
  assert.deepEqual(
    rounds.map(readJson).map(({ status, load }) => [status, load.ratePoints[0].perSecond]),
    [['complete', 15]],
  );
  assert.deepEqual(
    capacity.steps.map((step) => [step.ratePerSecond, step.outcome]),
    [
      [15, 'met'],
      [30, 'met'],
      [60, 'missed'],
    ],
  );
  assert.deepEqual([capacity.lowPerSecond, capacity.highPerSecond, capacity.atLeast], [30, 60, false]);
  assert.ok(Math.abs(runs[0].summary.requests - 60) <= 3 && capacity.cpuMsPerRequest > 0 && runs[0].versions.nginx);
});

test("the exception that is new under the load is read from the server's log", async (t) => {
  const server = `
    console.error(new RangeError('no cache'));
    require('node:http').createServer((request, response) => {
      if (request.url === '/orders') console.error(new RangeError('no cache'), '\\n' + new TypeError('no order').stack);
      response.end();
    }).listen(process.env.PORT, '127.0.0.1');`;
  const scenario = { command: 'node server.cjs', route: '/orders', rate: 10, duration: '1s', calls: false };
  const folder = workFolder(t, { 'server.cjs': server, 's.yaml': scenario });
  const [{ exceptions }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
  assert.deepEqual(
    exceptions.map(({ text }) => text),
    ['TypeError: no order'],
  );
});
