import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import getPort from 'get-port';
import { bundledPath } from '../../dist/paths.js';
import { ensureTool } from '../../dist/setup/tools.js';
import { filesNamed, firstRuns, loadlab, readJson, recordingServer, reportOf, until, workFolder } from './support.js';

const tool = await ensureTool('locust');
const locust = (args, { env, ...options }) => execa(tool.command, args, { ...options, env: { ...tool.env, ...env } });
const countsOf = ({ labels }) => Object.fromEntries(labels.map(({ name, requests }) => [name, requests]));
const seenAt = (received, path) => received.filter(({ url }) => url === path).length;
const runIn = (folder) => firstRuns(readJson(filesNamed(join(folder, 'results'), /^report\.json$/)[0]))[0];

/** The slow requests are still in flight when the time is up. */
const ownFile = `
from locust import FastHttpUser, HttpUser, task

class Reader(HttpUser):
    @task
    def read(self):
        self.client.get("/seats")
        self.client.get("/slow")

class Buyer(FastHttpUser):
    @task
    def buy(self):
        with self.client.post("/pay", name="Pay", catch_response=True) as response:
            response.failure("declined")
        self.client.get("/slow")
`;

function respond({ url }, response) {
  if (url === '/seats') return response.writeHead(403).end('{"error":"No seat left","token":"s3cr3t-t0ken"}');
  setTimeout(() => response.end('ok'), url === '/slow' ? 1400 : 0);
}

function assertOwnFileCounted(run, received) {
  assert.deepEqual([run.engine, run.status], ['locust', 'complete']);
  assert.deepEqual(countsOf(run), {
    'GET /seats': seenAt(received, '/seats'),
    'POST Pay': seenAt(received, '/pay'),
    'GET /slow': seenAt(received, '/slow'),
  });
  assert.ok(run.labels.find(({ name }) => name === 'GET /slow').latencyMs.all.min >= 1390);
  assert.deepEqual(Object.fromEntries(run.errors.map(({ cause, count }) => [cause, count])), {
    'HTTP 403': seenAt(received, '/seats'),
    declined: seenAt(received, '/pay'),
  });
  assert.ok(!run.warnings.some(({ code }) => code === 'generator-core-full'));
  assert.equal(Math.max(...run.timeline.users), 4);
}

/** Started as on another machine: in an empty folder, with nothing of the test but the master's address. */
function startWorkers(t, folder, port) {
  return [1, 2].map((number) => {
    const cwd = join(folder, `worker ${number}`);
    mkdirSync(cwd);
    const args = ['-f', '-', '--worker', '--master-host', '127.0.0.1', '--master-port', String(port)];
    const worker = locust(args, { cwd, env: { TMPDIR: cwd }, reject: false });
    t.after(() => worker.kill('SIGKILL'));
    return worker;
  });
}

test("a user's own locustfile runs unchanged in two processes, and every request is counted", async (t) => {
  const { url, received } = await recordingServer(t, respond);
  const folder = workFolder(t, {
    's.yaml': { url, locust: 'my tests/locustfile.py', locustProcesses: 2, users: 4, duration: '2s' },
    'my tests/locustfile.py': ownFile,
  });
  const [run] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
  assertOwnFileCounted(run, received);
  assert.deepEqual(run.errors.find(({ cause }) => cause === 'HTTP 403').firstReply, {
    status: 403,
    body: '{"error":"No seat left","token":"***"}',
  });
});

test('the listener records under plain Locust, and its file is reported', async (t) => {
  const { url, received } = await recordingServer(t, respond);
  const cwd = workFolder(t, { 'locustfile.py': ownFile });
  const files = `locustfile.py,${bundledPath('locust', 'loadlab_record.py')}`;
  const load = ['--users', '4', '--spawn-rate', '4', '--run-time', '2', '--stop-timeout', '20'];
  await locust(['-f', files, '--headless', '--host', url, ...load, '--exit-code-on-error', '0'], { cwd });
  assertOwnFileCounted(firstRuns(await reportOf(cwd, ['report', 'locust.jsonl']))[0], received);
});

test("the bundled file follows plain Locust's own options", async (t) => {
  const { url, received } = await recordingServer(t);
  const args = ['-f', bundledPath('locust', 'request.py'), '--headless', '-H', url, '-u', '3', '-r', '3', '-t', '2'];
  const env = { APIPATH: 'orders', THINK_MIN_MS: '60000', THINK_MAX_MS: '60000' };
  await locust(args, { cwd: workFolder(t), env });
  assert.deepEqual(
    received.map((request) => request.url),
    ['/orders', '/orders', '/orders'],
  );
});

test('workers that have no file share an arrival rate, each with its own users', async (t) => {
  const { url, received } = await recordingServer(t, ({ url: path }, response) =>
    setTimeout(() => response.end(JSON.stringify({ token: `token-of-${path.split('=')[1]}` })), 300),
  );
  const port = await getPort();
  const folder = workFolder(t, {
    'users.csv': 'name\nada\nlin\nzoe\nkim\n',
    's.yaml': {
      ...{ url, engine: 'locust', locustWorkers: { count: 2, listen: `127.0.0.1:${port}` } },
      ...{ stages: '0s:20,2s:20', data: 'users.csv' },
      login: [{ name: 'Login', route: '/login?as={{name}}', capture: { token: '$.token' } }],
      flows: [{ name: 'Look', steps: [{ name: 'Own', route: '/of/{{name}}', headers: { 'X-Token': '{{token}}' } }] }],
    },
  });
  const running = reportOf(folder, ['run', 's.yaml']);
  await until(() => received.length === 2, 'the trial');
  const workers = startWorkers(t, folder, port);
  const [run] = firstRuns(await running);
  for (const { exitCode, stderr } of await Promise.all(workers)) assert.equal(exitCode, 0, stderr);

  const load = received.slice(2);
  assert.deepEqual([run.status, run.summary.planned, load.length], ['complete', 40, 44]);
  assert.deepEqual(countsOf(run), { Login: 4, Own: 40 });
  for (const name of ['ada', 'lin', 'zoe', 'kim']) {
    const tokens = load.filter((each) => each.url === `/of/${name}`).map(({ headers }) => headers['x-token']);
    assert.deepEqual(tokens, Array(10).fill(`token-of-${name}`));
  }
});

test('a worker that dies makes the run partial', async (t) => {
  const { url, received } = await recordingServer(t);
  const port = await getPort();
  const locustWorkers = { count: 2, listen: `127.0.0.1:${port}` };
  const load = { users: 2, duration: '3s', think: ['50ms', '50ms'] };
  const folder = workFolder(t, { 's.yaml': { url, engine: 'locust', route: '/', locustWorkers, ...load } });
  const [worker] = startWorkers(t, folder, port);
  const running = loadlab(folder, ['run', 's.yaml']);
  await until(() => received.length > 4, 'the load');
  worker.kill('SIGKILL');
  const { exitCode, all } = await running;
  assert.equal(exitCode, 3, all);
  assert.equal(runIn(folder).status, 'partial');
  assert.match(runIn(folder).problem, /lost 1 worker/);
});

test('a rate that one process cannot make is not delivered, and blamed on Locust', async (t) => {
  const { url, received } = await recordingServer(t);
  const folder = workFolder(t, { 's.yaml': { url, engine: 'locust', route: '/', rate: 30_000, duration: '3s' } });
  const [{ summary, warnings }] = firstRuns(await reportOf(folder, ['run', 's.yaml']));
  assert.ok(received.length <= summary.requests && summary.requests < summary.planned);
  for (const code of ['load-not-delivered', 'generator-core-full'])
    assert.ok(
      warnings.some((warning) => warning.code === code),
      code,
    );
});

test('a locustfile that throws makes the run partial, and its secret is not stored', async (t) => {
  const { url } = await recordingServer(t);
  const folder = workFolder(t, {
    's.yaml': { url, locust: 'own.py', users: 1, duration: '1s' },
    'own.py': `
import os
from locust import HttpUser, constant, task

class Forgetful(HttpUser):
    wait_time = constant(0.1)

    @task
    def look(self):
        self.client.get("/k/" + os.environ["SHOP_PIN"])
        raise KeyError("id")
`,
  });
  const { exitCode, all } = await loadlab(folder, ['run', 's.yaml'], { env: { SHOP_PIN: 'hunter-22' } });
  assert.equal(exitCode, 3, all);
  const run = runIn(folder);
  assert.match(run.problem, /threw in \d+ tasks.*KeyError: 'id'/);
  assert.deepEqual(Object.keys(countsOf(run)), ['GET /k/${SHOP_PIN}']);
  assert.doesNotMatch(readFileSync(filesNamed(folder, /^locust\.log$/)[0], 'utf8'), /hunter-22/);
});
