// Both engines, for real. Runs that assert nothing tight on time go two at once.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import getPort from 'get-port';
import { bundledPath } from '../../dist/paths.js';
import { answers } from '../../dist/process/ready.js';
import { ensureTool } from '../../dist/setup/tools.js';
import { inspectReport, needsBrowser } from '../browser/browser.js';
import { matrix } from '../wide.js';
import { filesNamed, firstRuns, loadlab, readJson, recordingServer, reportOf, until, workFolder } from './support.js';

const ENGINES = ['k6', 'jmeter'];
const onBoth = (work) => Promise.all(ENGINES.map(work));
const runOn = (engine, folder, options) =>
  reportOf(folder, ['run', 's.yaml', '--engine', engine, '--out', engine], options);

test('editing the stages in the script changes both engines, and slow last requests are kept', async (t) => {
  const script = readFileSync(bundledPath('k6', 'spike.js'), 'utf8')
    .replace("'20s', target: 600", "'2s', target: 100")
    .replace("'10s'", "'1s'");
  const scenario = {
    k6: 'spike.js',
    jmeter: bundledPath('jmeter', 'spike.jmx'),
    route: '/api/sample/async',
    waitMs: 2000,
  };
  const folder = workFolder(t, { 'spike.js': script, 's.yaml': scenario });
  for (const report of await onBoth((engine) => runOn(engine, folder, { env: { K6_ITERATIONS: '1' } }))) {
    const [{ summary, load, status, server }] = firstRuns(report);
    assert.deepEqual([status, load.source, summary.planned, summary.failed], ['complete', 'spike.js', 150, 0]);
    assert.ok(Math.abs(summary.requests - 150) <= 3, `${summary.requests} requests`);
    assert.ok(summary.latencyMs.all.min >= 1990);
    assert.ok(server.peakThreads >= 1);
  }
  // The plan's closing pauses alone last two minutes.
  const log = readFileSync(filesNamed(join(folder, 'jmeter'), /^jmeter\.log$/)[0], 'utf8');
  assert.match(log, /summary = +\d+ in 00:00:\d\d/);

  const [html] = filesNamed(join(folder, 'k6'), /^report\.html$/);
  await t.test('the folder rebuilds the same report', async () => {
    await loadlab(folder, ['report', dirname(html), '-f', 'again.html']);
    assert.equal(readFileSync(join(folder, 'again.html'), 'utf8'), readFileSync(html, 'utf8'));
  });
  await t.test('the report draws in a browser, offline and without an error', needsBrowser, async () => {
    const { charts, errors, requests } = await inspectReport(html);
    assert.deepEqual([errors, requests], [[], []]);
    assert.ok(charts.filter((chart) => chart.painted).length >= 5);
  });
});

test('the twins agree that a blocking call loses to an await, and report JMeter’s table', async (t) => {
  const variants = ['sync', 'async'].map((name) => ({ name, route: `/api/values/${name}` }));
  const folder = workFolder(t, { 's.yaml': { users: 12, loops: 1, waitMs: 700, processors: 1, variants } });
  const [k6, jmeter] = await onBoth((engine) => runOn(engine, folder));
  for (const report of [k6, jmeter]) {
    assert.deepEqual(
      firstRuns(report).map((run) => run.summary.succeeded),
      [12, 12],
    );
    assert.ok(report.comparisons[0].ratio < 0.7, `ratio ${report.comparisons[0].ratio}`);
  }
  assert.equal(firstRuns(jmeter)[0].jmeterSummary.at(-1).samples, 12);
});

describe('each script and plan', { concurrency: 2 }, () => {
  for (const engine of matrix(ENGINES)) {
    test(`${engine} sends bursts`, async (t) => {
      const folder = workFolder(t, {
        's.yaml': { burst: 20, bursts: 2, every: '3s', route: '/api/sample/async', waitMs: 600 },
      });
      const [{ summary, bursts }] = firstRuns(await runOn(engine, folder));
      assert.equal(summary.succeeded, 40);
      assert.deepEqual(
        bursts.map((burst) => burst.requests),
        [20, 20],
      );
      assert.ok(bursts[1].atSeconds > 2 && summary.peakInFlight >= 10);
    });

    test(`${engine} sends users who think to a real database`, async (t) => {
      const load = { users: 4, duration: '3s', think: ['500ms', '600ms'] };
      const folder = workFolder(t, { 's.yaml': { ...load, database: true, route: '/api/db/async', waitMs: 100 } });
      const [{ summary, versions }] = firstRuns(await runOn(engine, folder));
      assert.equal(summary.failed, 0);
      // Without thinking there would be over a hundred.
      assert.ok(summary.requests >= 4 && summary.requests <= 28, `${summary.requests} requests`);
      assert.ok(versions.PostgreSQL);
    });
  }
});

test('one description makes both engines send the same requests, and no secret reaches the results', async (t) => {
  const secret = 'p4ss,w"rd\\&${__time()} ü';
  const elsewhere = await recordingServer(t);
  const request = {
    method: 'PUT',
    route: '/orders/${SECRET_PART}',
    query: { note: 'a&b=c #d', key2: '${SECRET_PART}' },
    headers: { 'X-Auth': 'Bearer ${HEADER_PART}', 'X-Text': 'a, "b" $${__P(c)}' },
    body: { text: '${SECRET_PART}', list: [1, 'two\nlines'] },
  };
  const variants = [
    { name: 'put', ...request },
    { name: 'get', route: '/moved' },
  ];
  const env = { SECRET_PART: secret, HEADER_PART: 'h3ader-s3cret' };

  await onBoth(async (engine) => {
    const { url, received } = await recordingServer(t, ({ method }, response) =>
      response.writeHead(method === 'GET' ? 302 : 200, { location: elsewhere.url }).end(),
    );
    const folder = workFolder(t, { 's.yaml': { url, users: 1, loops: 2, variants } });
    const [put, get] = firstRuns(await runOn(engine, folder, { env }));
    assert.equal(received.length, 4, engine);
    for (const sent of received.slice(0, 2)) {
      const { pathname, searchParams } = new URL(url + sent.url);
      assert.deepEqual([sent.method, decodeURIComponent(pathname)], ['PUT', `/orders/${secret}`], engine);
      assert.deepEqual(Object.fromEntries(searchParams), { note: 'a&b=c #d', key2: secret });
      assert.deepEqual(JSON.parse(sent.body), { text: secret, list: [1, 'two\nlines'] });
      const { 'x-auth': auth, 'x-text': text, 'content-type': type } = sent.headers;
      assert.deepEqual([auth, text, type], ['Bearer h3ader-s3cret', 'a, "b" $${__P(c)}', 'application/json']);
    }
    assert.deepEqual(
      [received[3].method, received[3].body, received[3].headers['content-type']],
      ['GET', '', undefined],
    );
    assert.deepEqual([put.summary.succeeded, get.summary.failed], [2, 2], `${engine}: a redirect is no success`);
    for (const file of filesNamed(join(folder, engine), /./)) {
      const bytes = readFileSync(file);
      assert.doesNotMatch(String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes), /p4ss|s3cret/, file);
    }
  });
  assert.equal(elsewhere.received.length, 0);
});

test('the script and the plan run on their own against `loadlab serve`, and the alias charts the result', async (t) => {
  const folder = workFolder(t);
  const port = await getPort();
  const baseUrl = `http://127.0.0.1:${port}`;
  const server = loadlab(folder, [
    'serve',
    '--port',
    String(port),
    '--min-threads',
    '16',
    '--server-file',
    'probe.jsonl',
  ]);
  t.after(() => server.kill());
  await until(
    () =>
      answers(`${baseUrl}/health`).then(
        () => true,
        () => false,
      ),
    'the API',
  );

  const [k6, jmeter] = await onBoth(ensureTool);
  const variables = ['APIPATH=Registration/ThreadSleep', `BASE_URL=${baseUrl}`, 'STAGES=2s:20'].flatMap((each) => [
    '-e',
    each,
  ]);
  const properties = [
    `-JbaseUrl=${baseUrl}`,
    '-Jschedule=rate(10/sec) even_arrivals(1 sec)',
    '-Jjmeterengine.force.system.exit=true',
  ];
  await Promise.all([
    execa(k6.command, ['run', '--address=', '-o', 'json=result.json', ...variables, bundledPath('k6', 'spike.js')], {
      cwd: folder,
      env: k6.env,
    }),
    execa(
      jmeter.command,
      [...jmeter.args, '-n', '-t', bundledPath('jmeter', 'spike.jmx'), '-l', 'r.jtl', ...properties],
      { cwd: folder, env: jmeter.env },
    ),
  ]);
  server.kill('SIGINT');
  assert.equal((await server).exitCode, 130);

  const title = 'Thread.Sleep / 16 Min Worker Threads';
  const alias = [bundledPath('tools', 'k6-stress-test-chart.js'), '-t', title, '-f', 'sleep-16.html'];
  await execa(process.execPath, [...alias, '--server', 'probe.jsonl', '--json', 'out.json'], { cwd: folder });
  assert.ok(readFileSync(join(folder, 'sleep-16.html'), 'utf8').includes(title));
  const [{ summary, server: figures }] = firstRuns(readJson(join(folder, 'out.json')));
  assert.ok(Math.abs(summary.succeeded - 20) <= 3 && summary.failed === 0);
  assert.equal(figures.minThreads, 16);
  const [plan] = firstRuns(await reportOf(folder, ['report', 'r.jtl']));
  assert.deepEqual([plan.summary.succeeded, plan.summary.failed], [10, 0]);
});
