import assert from 'node:assert/strict';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { run } from '../../dist/index.js';
import { chartsOn, launchBrowser, needsBrowser, openPage } from '../browser/browser.js';
import { matrix } from '../wide.js';
import { firstRuns, loadlab, nodeService, recordingServer, until, workFolder } from './support.js';

const STEADY = '0s:40,60s:40';

for (const engine of matrix(['k6', 'jmeter'])) {
  test(`${engine}: a failing run shows it at once, stops at its limit and passes no gate`, async (t) => {
    const { url, received } = await recordingServer(t, (_, response) => response.writeHead(503).end());
    const scenario = { engine, url, route: '/', stages: STEADY, stopUnless: ['error-rate<20%'] };
    const folder = workFolder(t, { 'a.yaml': scenario });
    const gate = ['--gate', '--budget', 'error-rate<=100%', '--budget', 'dropped<100000'];
    const { exitCode, stdout, stderr } = await loadlab(folder, ['run', 'a.yaml', ...gate, '--json', '-']);

    assert.match(stderr, /^ {4}sending: .* \| last 5 s: [\d.]+\/s, p95 none, errors 100% \(HTTP 503\)/m);
    assert.ok(!stderr.includes('\u001b'), 'an escape code');
    assert.doesNotMatch(stderr, /^ +\| /m, 'the engine is quoted, though it did nothing wrong');
    const report = JSON.parse(stdout);
    const [{ status, problem }] = firstRuns(report);
    assert.equal(status, 'partial');
    assert.match(problem, /`stopUnless` asks for error-rate<20%: error-rate of the last \d+ requests was 100%\./);
    assert.ok(received.length < 1200, `${received.length} of 2,400 requests were sent`);
    assert.equal(report.gate.outcome, 'unknown');
    assert.equal(exitCode, 3);
  });
}

const statusUnder = (url, host) =>
  new Promise((resolve) => get(url, { headers: { host } }, (response) => resolve(response.resume().statusCode)));

test('the live page draws provisional charts, and becomes the report', needsBrowser, async (t) => {
  const folder = workFolder(t, {
    'server.mjs': nodeService,
    'a.yaml': {
      ...{ command: 'node server.mjs', calls: false, ready: '/health', env: { WAIT_MS: '100' } },
      ...{ route: '/?key=hunter2hunter2', stages: '0s:40,12s:40', stopUnless: ['p95<20s'] },
    },
  });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  let url;
  const seen = [];
  const running = run(join(folder, 'a.yaml'), {
    live: true,
    out: join(folder, 'results'),
    onProgress(progress) {
      if (progress.kind === 'live') url = progress.url;
      if (progress.figures) seen.push(progress.figures);
    },
  });
  await until(() => url, 'the address');
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  for (const path of ['/', '/events']) assert.equal((await fetch(new URL(path, url))).status, 404);
  assert.equal(await statusUnder(url, 'example.com'), 403);

  const { page, errors } = await openPage(browser, url);
  await page.waitForSelector('canvas', { timeout: 60_000 });
  assert.match(await page.innerText('#answer'), /^Provisional[^]*last 5 s/);
  const charted = async () => (await chartsOn(page))[2].lines[0].values.filter((p95) => p95 !== null);
  const { length } = await charted();
  await until(async () => (await setTimeout(500), (await charted()).length > length), 'a longer line');
  assert.ok((await charted()).every((p95) => p95 >= 99));
  assert.doesNotMatch(await (await fetch(url)).text(), /hunter2/);

  const report = await running;
  await page.waitForSelector('#setup');
  assert.ok((await page.innerText('#answer')).includes(report.verdict.text));
  assert.doesNotMatch(await page.title(), /Provisional/);
  assert.deepEqual(errors, []);
  await assert.rejects(fetch(url));

  assert.equal(firstRuns(report)[0].status, 'complete');
  const midway = seen.find(({ requests }) => requests > 280);
  assert.ok(midway.requestsPerSecond > 25 && midway.requestsPerSecond < 55, JSON.stringify(midway));
  assert.ok(midway.p95Ms >= 99 && midway.errorRate === 0 && midway.loopDelayMs !== null, JSON.stringify(midway));
});

test("a secret in an error reaches neither the terminal nor a limit's message", async (t) => {
  const { url } = await recordingServer(t);
  const folder = workFolder(t, {
    'a.js': `
      import http from 'k6/http';
      export const options = { scenarios: { a: { executor: 'constant-arrival-rate', rate: 20, duration: '60s', preAllocatedVUs: 5 } } };
      export default () => void http.get(__ENV.BASE_URL, { tags: { name: 'Pay', error: 'no ' + __ENV.WORD }, responseCallback: http.expectedStatuses(201) });`,
    'a.yaml': { url, k6: 'a.js', parameters: { WORD: '${WORD}' }, stopUnless: ['Pay:p95<1s'] },
  });
  const { exitCode, all } = await loadlab(folder, ['run', 'a.yaml'], { env: { WORD: 'hunter2hunter2' } });
  assert.match(all, /errors 100% \(no \$\{WORD\}\)/);
  assert.match(all, /asks for Pay:p95<1s: the last \d+ requests all failed/);
  assert.doesNotMatch(all, /hunter2/);
  assert.equal(exitCode, 3);
});
