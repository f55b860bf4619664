// What is left when loadlab cannot end in order, and what its logs hold.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import {
  filesNamed,
  firstRuns,
  loadlab,
  recordingServer,
  reportOf,
  until,
  workFolder,
  serverLogIn,
} from './support.js';

const secret = 's3cret-Zq7xW2kf';
const talkativeService = `
  import { createServer } from 'node:http';
  process.on('SIGTERM', () => {});
  createServer((request, response) => {
    console.log('got', process.env.API_TOKEN);
    response.end('ok');
  }).listen(process.env.PORT, '127.0.0.1');`;

async function rebuilt(folder) {
  const [record] = filesNamed(join(folder, 'results'), /^batch\.json$/);
  const { exitCode, stdout, stderr } = await loadlab(folder, ['report', dirname(record), '--json', '-']);
  assert.equal(exitCode, 3, stderr);
  assert.doesNotMatch(stdout, /did not take place/);
  return JSON.parse(stdout);
}

/** Starts a batch, and returns once the engine has written requests into a file of this path. */
async function underLoad(t, scenario, path = /k6\.json\.gz$/) {
  const service = { command: 'node service.mjs', route: '/', budget: ['p95<20s'] };
  const folder = workFolder(t, { 'service.mjs': talkativeService, 's.yaml': { ...service, ...scenario } });
  const batch = loadlab(folder, ['run', 's.yaml'], { env: { TMPDIR: folder, API_TOKEN: secret } });
  t.after(() => batch.kill('SIGKILL'));
  const hasRequests = (file) => path.test(file) && statSync(file, { throwIfNoEntry: false })?.size > 2500;
  await until(() => filesNamed(join(folder, 'results'), /^k6\.json\.gz$/).some(hasRequests), 'the load');
  return { folder, batch };
}

describe(
  'cut short',
  { concurrency: 2, skip: process.platform === 'win32' && 'These tests send POSIX signals.' },
  () => {
    test('SIGKILL leaves a partial run and masked logs, also where it left no record', async (t) => {
      const { folder, batch } = await underLoad(t, { stages: '0s:20,60s:20' });
      const temporary = () => readdirSync(folder).filter((name) => name.startsWith('loadlab-'));
      assert.notDeepEqual(temporary(), []);
      batch.kill('SIGKILL');
      await batch;
      await until(() => temporary().length === 0, 'the removal of the temporary folders');
      const log = serverLogIn(folder);
      assert.match(log, /^(got \$\{API_TOKEN\}\n)+$/);

      const [run] = firstRuns(await rebuilt(folder));
      assert.deepEqual([run.status, run.summary.planned], ['partial', 1200]);
      assert.ok(run.summary.succeeded > 0 && run.server);

      // As release 0.1.0 left it.
      rmSync(filesNamed(folder, /^run\.json$/)[0]);
      const [unrecorded] = firstRuns(await rebuilt(folder));
      assert.deepEqual([unrecorded.status, unrecorded.problem], ['partial', run.problem]);
      assert.ok(unrecorded.summary.succeeded >= run.summary.succeeded && unrecorded.server);
    });

    test('a result folder that is deleted under load ends the batch, and leaves no temporary folder', async (t) => {
      const { folder, batch } = await underLoad(t, { stages: '0s:20,8s:20' });
      rmSync(join(folder, 'results'), { recursive: true, maxRetries: 5 });
      const ending = await Promise.race([batch, setTimeout(90_000, undefined, { ref: false })]);
      assert.equal(ending?.exitCode, 3, ending?.stderr ?? 'It did not end.');
      assert.match(ending.stderr, /no such file or directory/);
      assert.deepEqual(
        readdirSync(folder).filter((name) => name.startsWith('loadlab-')),
        [],
      );
    });

    test('a second Ctrl-C leaves a partial run', async (t) => {
      const { folder, batch } = await underLoad(t, { command: 'exec node service.mjs', stages: '0s:20,60s:20' });
      batch.kill('SIGINT');
      await setTimeout(1500);
      batch.kill('SIGINT');
      assert.equal((await batch).exitCode, 130);
      assert.deepEqual(filesNamed(folder, /^report\.json$/), []);
      assert.equal(firstRuns(await rebuilt(folder))[0].status, 'partial');
    });

    test('a search keeps the steps that it had finished', async (t) => {
      const capacity = { start: 10, max: 80, duration: '3s' };
      const { folder, batch } = await underLoad(t, { capacity }, /step-02.k6\.json\.gz$/);
      batch.kill('SIGKILL');
      await batch;
      const { steps } = (await rebuilt(folder)).variants[0].capacity;
      assert.deepEqual(steps.map(({ ratePerSecond }) => ratePerSecond).slice(0, 2), [10, 20]);
      assert.deepEqual([steps[0].outcome, steps.at(-1).outcome], ['met', 'failed']);
    });
  },
);

test('no tag keeps a secret, and budgets and --gate-variant find what was masked', async (t) => {
  const script = `import http from 'k6/http';
    export const options = { iterations: 2, thresholds: { ['http_reqs{tenant:' + __ENV.TENANT + '}']: ['count>0'] } };
    export default () => void http.get(__ENV.BASE_URL, { tags: { name: 'Get ' + __ENV.TENANT, tenant: __ENV.TENANT } });`;
  const { url } = await recordingServer(t);
  const variants = ['auth=basic', 'auth=bearer', 'auth=off', 'auth=on'].map((name) => ({ name }));
  const scenario = { url, k6: 'own.js', budget: [`Get ${secret}:p95<20s`], variants };
  const folder = workFolder(t, { 'own.js': script, 's.yaml': scenario });
  const report = await reportOf(folder, ['run', 's.yaml', '--gate-variant', 'auth=bearer'], {
    env: { TENANT: secret },
  });
  const names = report.variants.map(({ name }) => name);
  assert.deepEqual([new Set(names).size, ...names.slice(2)], [4, 'auth=off', 'auth=on']);
  assert.deepEqual([report.gate.variants, report.gate.outcome], [[names[1]], 'met']);
  for (const file of filesNamed(join(folder, 'results'), /./)) {
    const bytes = readFileSync(file);
    assert.doesNotMatch(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes), /s3cret/, file);
  }
});

test('a server that prints 200 MB with no newline loses none of it, and fills no memory', async (t) => {
  const flood = `import { once } from 'node:events';
    const piece = 'x'.repeat(1e6);
    for (let count = 0; count < 200; count++) if (!process.stdout.write(piece)) await once(process.stdout, 'drain');
    await import('./service.mjs');`;
  const scenario = { command: 'node flood.mjs', route: '/', users: 1, loops: 1 };
  const service = talkativeService.replace(/process\.on.*/, '');
  const folder = workFolder(t, { 'flood.mjs': flood, 'service.mjs': service, 's.yaml': scenario });
  const env = { API_TOKEN: secret, NODE_OPTIONS: '--max-old-space-size=128' };
  assert.equal(firstRuns(await reportOf(folder, ['run', 's.yaml'], { env }))[0].status, 'complete');
  // The rest is a line of the service's, and loadlab's marks.
  const rest = statSync(filesNamed(folder, /^server\.log$/)[0]).size - 200e6;
  assert.ok(rest >= 'got ${API_TOKEN}\n'.length && rest < 500, `${rest} bytes`);
});
