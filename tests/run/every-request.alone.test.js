// Real engines against servers that drop, ignore or close, judged by what the server knows that it did.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { matrix } from '../wide.js';
import { filesNamed, firstRuns, loadlab, recordingServer, workFolder } from './support.js';

async function gated(t, scenario, files = {}) {
  const folder = workFolder(t, { 'case.yaml': scenario, ...files });
  const { exitCode, stdout, stderr } = await loadlab(folder, ['run', 'case.yaml', '--gate', '--json', '-']);
  assert.ok(stdout, stderr);
  return { folder, exitCode, stderr, run: firstRuns(JSON.parse(stdout))[0] };
}

/** It does `harm` to every nth request for /orders, and answers the others. */
async function serverThat(t, nth, harm) {
  const counts = { seen: 0, harmed: 0 };
  const { url } = await recordingServer(t, (request, response) => {
    if (request.url !== '/orders' || ++counts.seen % nth) return response.end();
    counts.harmed++;
    harm(request);
  });
  return { url, counts };
}

const drop = (request) => request.socket.destroy();
const ignore = () => {};
const users = { users: 2, duration: '4s', think: ['60ms', '100ms'], budget: ['error-rate<1%'] };
const script = (options, then = '') => `
  import http from 'k6/http';
  import execution from 'k6/execution';
  export const options = ${JSON.stringify(options)};
  export default () => { http.get(__ENV.BASE_URL + '/orders'); ${then} };`;

test('the requests that k6 sends again count as failures', async (t) => {
  const { url, counts } = await serverThat(t, 10, drop);
  const { exitCode, run } = await gated(t, { url, route: '/orders', ...users });
  assert.equal(exitCode, 1);
  // After a stall of the machine, only those that the script's clock proves are failures. The rest are warned of.
  const { unanswered } = run.summary;
  const likely = run.warnings.find(({ code }) => code === 'likely-resent')?.count ?? 0;
  assert.ok(Math.abs(unanswered + likely - counts.harmed) <= 2, `${unanswered} and ${likely} of ${counts.harmed}`);
});

// Three are too few for their timings alone to be certain.
const loads = {
  'one request': { route: '/orders', users: 1, loops: 60 },
  'a flow': { flows: [{ name: 'Look', steps: [{ name: 'Orders', route: '/orders' }] }], users: 1, loops: 60 },
  "a user's script": { k6: 'own.js' },
};
for (const [name, load] of Object.entries(loads)) {
  test(`the script's clock proves a rare resend, under ${name}`, async (t) => {
    const { url, counts } = await serverThat(t, 20, drop);
    const { run } = await gated(t, { url, ...load, budget: users.budget }, { 'own.js': script({ iterations: 60 }) });
    const { unanswered } = run.summary;
    assert.ok(unanswered >= 1 && unanswered <= counts.harmed, `${unanswered} of ${counts.harmed}`);
  });
}

test('a server that closes idle connections drops nothing', async (t) => {
  const { url } = await recordingServer(t, ({ socket }, response) => {
    clearTimeout(socket.idle);
    socket.idle = setTimeout(() => socket.destroy(), 80);
    response.end();
  });
  const { exitCode, stderr, run } = await gated(t, { url, route: '/orders', ...users, users: 10 });
  assert.deepEqual([exitCode, run.summary.failed], [0, 0], stderr);
});

for (const engine of matrix(['k6', 'jmeter', 'locust'])) {
  test(`requests that time out under ${engine} miss a latency budget above the time-out`, async (t) => {
    const { url, counts } = await serverThat(t, 25, ignore);
    const load = { route: '/orders', timeout: '1s', rate: 25, duration: '3s' };
    const { exitCode, stderr, run } = await gated(t, { url, engine, ...load, budget: ['p99<5s', 'max<5s'] });
    assert.deepEqual([exitCode, run.summary.unanswered], [1, counts.harmed], stderr);
    assert.match(stderr, /max was over any limit: \d+ of \d+ requests got no answer/);
  });
}

test('requests that k6 abandons let neither kind of budget pass, nor its bare file', async (t) => {
  const { url, counts } = await serverThat(t, 25, ignore);
  const load = { executor: 'constant-arrival-rate', rate: 25, duration: '3s', preAllocatedVUs: 20, gracefulStop: '2s' };
  const scenario = { url, k6: 'own.js', budget: ['error-rate<1%', 'max<1s'] };
  const { folder, exitCode, stderr, run } = await gated(t, scenario, { 'own.js': script({ scenarios: { load } }) });
  assert.deepEqual([exitCode, run.summary.interrupted], [3, counts.harmed], stderr);
  assert.match(stderr, /cannot be judged on error-rate<1%.*\n.*cannot be judged on max<1s/);
  const bare = await loadlab(folder, ['report', ...filesNamed(folder, /^k6\.json/), '--budget', 'max<1s', '--gate']);
  assert.equal(bare.exitCode, 3, bare.stderr);
});

const verdicts = {
  'crossed threshold': script({ iterations: 5, thresholds: { http_req_duration: ['p(95)<0.001'] } }),
  'threshold that aborts': script({
    duration: '30s',
    thresholds: { http_reqs: [{ threshold: 'count<1', abortOnFail: true }] },
  }),
  'test.fail': script({ iterations: 5 }, 'execution.test.fail();'),
};
for (const [name, text] of Object.entries(verdicts)) {
  test(`a script's ${name} fails the gate, also of the stored folder`, async (t) => {
    const { url } = await recordingServer(t);
    const { folder, exitCode, stderr } = await gated(
      t,
      { url, k6: 'own.js', budget: ['error-rate<50%'] },
      { 'own.js': text },
    );
    assert.equal(exitCode, 1, stderr);
    assert.match(stderr, /missed the script's own limits/);
    const [batch] = filesNamed(folder, /^batch\.json$/).map(dirname);
    assert.equal((await loadlab(folder, ['report', batch, '--gate'])).exitCode, 1);
  });
}

test('steps that got no load leave a budget for each label unknown', async (t) => {
  const { url } = await recordingServer(t);
  const stepsOf = (id) => ['Open', 'Close'].map((action) => ({ name: `${action} ${id}`, route: `/ok/${id}` }));
  const flows = Array.from({ length: 50 }, (_, id) => ({ name: `Flow ${id}`, steps: stepsOf(id) }));
  const { exitCode, stderr, run } = await gated(t, { url, rate: 5, duration: '2s', budget: ['*:p95<5s'], flows });
  assert.match(stderr, new RegExp(`${100 - run.labels.length} steps got no load`));
  assert.equal(exitCode, 3, stderr);
});
