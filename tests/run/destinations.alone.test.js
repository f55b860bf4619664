// Where the load of a user's own script goes, by the servers' own logs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { ensureTool } from '../../dist/setup/tools.js';
import { wide } from '../wide.js';
import { filesNamed, firstRuns, loadlab, recordingServer, workFolder } from './support.js';

const TARGET = 'TARGET';
const ownPlan = readFileSync(join(import.meta.dirname, 'two-servers.jmx'), 'utf8');

/** Each of two users calls `first` once, and then `again` five times a second. */
const scripts = {
  k6: (first, again) => {
    const [one, other] = [first, again].map((url) => (url === TARGET ? '__ENV.BASE_URL' : `'${url}'`));
    return `import http from 'k6/http'; import { sleep } from 'k6';
      export const options = { vus: Number(__ENV.USERS ?? 1), duration: (__ENV.DURATION_SECONDS ?? 1) + 's' };
      export default function () {
        if (__ITER === 0) http.post(${one} + '/login', '', { tags: { name: 'Login' } });
        http.get(${other} + '/items/' + __ITER, { tags: { name: 'Item' } });
        sleep(0.2);
      }`;
  },
  locust: (first, again) =>
    `from locust import HttpUser, constant, task
class Buyer(HttpUser):
    wait_time = constant(0.2)
    def on_start(self): self.client.post("${first}/login")
    @task
    def item(self): self.client.get("${again}/items/1")
`.replaceAll(TARGET, ''),
  jmeter: (first, again) =>
    ownPlan
      .replace('FIRST', first)
      .replace('AGAIN', again)
      .replaceAll(TARGET, () => '${__P(baseUrl)}'),
};
const NAMES = { k6: 'own.js', locust: 'own.py', jmeter: 'own.jmx' };

async function run(t, engine, scriptFor, settings) {
  const [target, other] = [await recordingServer(t), await recordingServer(t)];
  const scenario = { url: target.url, [engine]: NAMES[engine], users: 2, budget: ['p95<20s'], ...settings };
  const folder = workFolder(t, { [NAMES[engine]]: scriptFor(other.url), 's.yaml': scenario });
  const { exitCode, stdout, stderr } = await loadlab(folder, ['run', 's.yaml', '--gate', '--json', '-']);
  return { exitCode, stderr, target, other, ...(stdout && firstRuns(JSON.parse(stdout))[0]) };
}

describe('destinations', { concurrency: 2 }, () => {
  for (const [engine, script] of Object.entries(scripts)) {
    test(`${engine}: a load that goes to another server is stopped`, async (t) => {
      const { exitCode, problem, other, stderr } = await run(t, engine, (url) => script(TARGET, url), {
        duration: '60s',
      });
      assert.equal(exitCode, 3, stderr);
      assert.ok(problem.startsWith(`The load went to ${other.url} (`), problem);
      assert.ok(other.received.length < 150, `${other.received.length} of 600 were sent`);
    });

    test(`${engine}: a login at another server is named`, engine === 'k6' ? {} : wide, async (t) => {
      const { exitCode, warnings, other, stderr } = await run(t, engine, (url) => script(url, TARGET), {
        duration: '3s',
      });
      assert.equal(exitCode, 0, stderr);
      assert.ok(warnings.find(({ code }) => code === 'other-servers').message.includes(`${other.url} (2 requests)`));
    });
  }

  test('a warm-up that goes elsewhere is stopped too', async (t) => {
    const { problem, other } = await run(t, 'k6', (url) => scripts.k6(TARGET, url), { duration: '60s', warmup: '60s' });
    assert.match(problem, /^During the warm-up: The load went to/);
    assert.ok(other.received.length < 150);
  });

  test('a single request of a CommonJS script that misses the target does not pass', async (t) => {
    const script = (url) => `const http = require('k6/http');
      module.exports.default = () => void http.batch([['GET', __ENV.BASE_URL && '${url}', null, { tags: { name: 'A' } }]]);`;
    const { exitCode, problem } = await run(t, 'k6', script, { users: undefined });
    assert.match(problem, /and the target got 0 requests/);
    assert.equal(exitCode, 3);
  });

  test('an archive is checked too, and neither a path nor a password is added to its results', async (t) => {
    const [target, other] = [await recordingServer(t), await recordingServer(t)];
    const script = `import http from 'k6/http';
      export const options = { iterations: 8 };
      export default () => void http.get(__ENV.BASE_URL && '${other.url.replace('//', '//ann:hidden@')}/hidden', { tags: { name: 'A' } });`;
    const folder = workFolder(t, { 'own.js': script, 's.yaml': { url: target.url, k6: 'archive.tar' } });
    const k6 = await ensureTool('k6');
    await execa(k6.command, ['archive', 'own.js'], { cwd: folder, env: k6.env });
    const { exitCode, stderr } = await loadlab(folder, ['run', 's.yaml']);
    assert.equal(exitCode, 3, stderr);
    assert.ok(stderr.includes(`The load went to ${other.url} (8 requests)`), stderr);
    assert.doesNotMatch(String(gunzipSync(readFileSync(filesNamed(folder, /^k6\.json/)[0]))), /hidden/);
  });

  test("a page's files at another server, a tear-down and a summary are all sent", async (t) => {
    const script = (url) => `import http from 'k6/http';
      const base = ((name) => __ENV[name])('BASE_URL');
      export const options = { iterations: 4 };
      export default function () {
        http.batch([['GET', base], ...Array.from({ length: 20 }, (_, n) => ['GET', '${url}/img/' + n, null, { tags: { name: 'Image' } }])]);
      }
      export const teardown = () => void [http.del(base + '/clean'), http.del('${url}/clean')];
      export const handleSummary = () => (http.post('${url}/summary', ''), {});`;
    const { exitCode, stderr, warnings, target, other } = await run(t, 'k6', script, { users: undefined });
    assert.deepEqual([exitCode, target.received.length, other.received.length], [0, 5, 82], stderr);
    assert.match(warnings.find(({ code }) => code === 'other-servers').message, /81 requests/);
  });

  test('a set-up thread group of any name may call another server, and stays out of the summary', async (t) => {
    const script = (url) => {
      const plan = scripts.jmeter(url, url);
      const group = /<ThreadGroup [^]*<\/hashTree>(?=\s*<\/hashTree>\s*<\/hashTree><\/jmeterTestPlan>)/.exec(plan)[0];
      const setUp = group
        .replace(/(?<=<\/?|testclass=")ThreadGroup\b/g, 'SetupThreadGroup')
        .replace('"Users"', '"Fetch tokens"');
      return plan.replace(group, () => setUp + group.replaceAll(url, () => '${__P(baseUrl)}'));
    };
    const { exitCode, stderr, summary, target, other } = await run(t, 'jmeter', script, { duration: '3s' });
    assert.deepEqual(
      [exitCode, summary.requests, other.received.length > 0],
      [0, target.received.length, true],
      stderr,
    );
  });

  test('a script that reads the users and runs others is refused', async (t) => {
    const script = () => scripts.k6(TARGET, TARGET).replace('Number(__ENV.USERS ?? 1)', '__ENV.USERS ? 1 : 5');
    const { exitCode, stderr, target } = await run(t, 'k6', script, { duration: '5s' });
    assert.match(stderr, /own\.js runs 1 user for 5 s/);
    assert.deepEqual([exitCode, target.received], [2, []]);
  });
});
