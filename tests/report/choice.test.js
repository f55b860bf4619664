// Choosing what counts, on small files whose right answers are known.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { render, report } from '../../dist/index.js';
import { readReport } from '../../dist/store/report.js';
import { bundledPath } from '../../dist/paths.js';
import { codesOf, contentOf, fileWith, fixture, inSlices, read, refuses } from '../read/support.js';
import { jmeterCsv, jmeterXml, k6Csv, k6Json, point, requestPoints, row, rows, xmlSample } from '../read/writers.js';
import { workFolder } from '../run/support.js';

const caseFile = (name) => bundledPath('tests', 'fixtures', 'cases', name);
const runOf = async (input, options) => (await report(input, options)).variants[0].runs[0];
const outcomeOf = async (input, budget, options) =>
  (await report(input, { budget, gate: true, ...options })).gate.outcome;
const rowsOf = ({ labels }, kind = 'request') =>
  Object.fromEntries(labels.filter((label) => label.kind === kind).map(({ name, requests }) => [name, requests]));
const leftOutIn = ({ warnings }) => warnings.find(({ code }) => code === 'left-out')?.message;
const k6Requests = (count, fieldsOf) =>
  Array.from({ length: count }, (_, index) => requestPoints({ at: index * 100, ...fieldsOf(index) })).flat();
const k6Named = (count, tagsOf) => k6Requests(count, (index) => ({ tags: { status: '200', ...tagsOf(index) } }));
const [helpers, warmUp, orders] = ['helper-samplers.jtl', 'warm-up.jtl', 'get-and-post.json'].map(caseFile);
const ORDERS = 'https://example.com/orders';

test('helper samplers are left out, and the report says so', async () => {
  for (const options of [
    { exclude: 'Debug|JSR223' },
    { exclude: ['Debug Sampler', 'JSR223 Sampler'] },
    { include: '^Order$' },
  ]) {
    const model = await report(helpers, options);
    const [run] = model.variants[0].runs;
    const { requests, failed, latencyMs, leftOut } = run.summary;
    assert.deepEqual(
      [requests, failed, latencyMs.all.mean, leftOut],
      [20, 1, 400, { byTime: 0, byLabel: 40, failed: 0 }],
    );
    assert.deepEqual(
      run.jmeterSummary.map(({ label }) => label),
      ['Order', 'TOTAL'],
    );
    assert.match(leftOutIn(run), /40 of 60 requests.*"Debug Sampler" and "JSR223 Sampler"/);
    for (const output of ['html', 'markdown']) assert.match(await render(model, output), /40 of 60 requests/);
  }
});

test('a window counts the requests that start in it', async () => {
  const run = await runOf(warmUp, { from: '5s' });
  assert.deepEqual([run.summary.requests, run.summary.latencyMs.all.p95], [50, 50]);
  assert.match(leftOutIn(run), /10 of 60 requests.*before 5s/);
  assert.equal(run.jmeterSummary[0].receivedKbPerSecond, null);
  const { summary } = await runOf(warmUp, { from: '4s', to: '10s' });
  assert.deepEqual([summary.requests, summary.leftOut.byTime, summary.durationSeconds], [12, 48, 5.55]);
});

test('a window is on the time axis of the whole run, and cannot hide failures that have no time', async () => {
  const path = fileWith(jmeterCsv(rows(100, (index) => ({ label: index < 30 ? 'Warm' : 'Home' }))));
  assert.deepEqual(rowsOf(await runOf(path, { from: '5s', exclude: 'Warm' })), { Home: 50 });
  const { summary } = await runOf(caseFile('failed-at-timestamp-zero.jtl'), { from: '3s' });
  assert.deepEqual([summary.requests, summary.failed], [25, 10]);
});

test("the drops, failed checks and users of what is left out do not fail the rest's gate", async () => {
  const points = [
    ...k6Requests(400, (index) => (index < 30 ? { failed: 1, tags: { name: 'Home', status: '500' } } : {})),
    ...Array.from({ length: 30 }, () => [
      point('checks', 0, 0, { check: 'ok' }),
      point('dropped_iterations', 0, 1),
    ]).flat(),
    ...Array.from({ length: 40 }, (_, second) => point('vus', second * 1000, 5)),
  ];
  const [path, budget] = [fileWith(k6Json(points)), ['error-rate<1%', 'dropped<1']];
  assert.equal(await outcomeOf(path, budget), 'missed');
  assert.equal(await outcomeOf(path, budget, { from: '5s', to: '15s' }), 'met');
});

test('a hang at the end still shows when the start is left out', async () => {
  const users = Array.from({ length: 60 }, (_, second) => point('vus', second * 1000, 5));
  const path = fileWith(k6Json([...k6Requests(300, () => ({})), ...users]));
  assert.equal(await outcomeOf(path, 'p95<1s', { from: '5s' }), 'unknown');
});

test('a choice that leaves nothing, matches nothing or cannot be read is refused', async (t) => {
  const json = join(workFolder(t), 'report.json');
  await report(warmUp, { json });
  for (const [input, options, message] of [
    [warmUp, { from: '1m' }, /No request is left after --from 1m\. The run lasts 30 s/],
    [warmUp, { include: 'Cart' }, /No request is left.*"Home"/],
    [warmUp, { exclude: '.' }, /No request is left/],
    [warmUp, { from: '10s', to: '10s' }, /Nothing lies between/],
    [warmUp, { exclude: 'Debug' }, /--exclude Debug matches no label/],
    [warmUp, { fold: 'Cart=Shop' }, /matches no label/],
    [warmUp, { by: 'scenario' }, /No request has the tag "scenario"/],
    [warmUp, { from: '5' }, /with its unit/],
    [warmUp, { from: '-5s' }, /with its unit/],
    [warmUp, { exclude: '*Sampler' }, /no regular expression.*Write \.\*/],
    [warmUp, { fold: 'Home' }, /PATTERN=NAME/],
    [warmUp, { encoding: 'klingon' }, /name of an encoding/],
    [json, { from: '5s' }, /needs the single requests/],
  ]) {
    await refuses(report(input, options), message);
  }
});

test("a refusal gives the whole run's length, also when only transactions are chosen", () =>
  refuses(
    report(caseFile('transaction-cut-at-ramp-down.jtl'), { include: 'Checkout', from: '4s' }),
    /The run lasts 4\.97 s/,
  ));

test('a pattern that only one of the files has is used, and said of the other', async () => {
  const { variants } = await report([helpers, warmUp], { exclude: 'Sampler' });
  assert.deepEqual(
    variants.map(({ runs: [run] }) => codesOf(run).includes('choice-unmatched')),
    [false, true],
  );
});

test('a baseline that left out something else passes no relative budget', async (t) => {
  const baseline = join(workFolder(t), 'report.json');
  await report(warmUp, { json: baseline });
  const { gate, warnings } = await report(warmUp, { baseline, gate: true, from: '1s' });
  assert.match(warnings[0].message, /differ in what counts: "nothing left out" and "--from 1s"/);
  assert.equal(gate.outcome, 'unknown');
  await report(warmUp, { json: baseline, from: '5s' });
  for (const from of ['5s', '5000ms'])
    assert.equal((await report(warmUp, { baseline, gate: true, from })).gate.outcome, 'met');
  await report(warmUp, { json: baseline });
  assert.equal((await report(warmUp, { baseline, gate: true, from: '0s' })).gate.outcome, 'met');
  assert.equal((await report(warmUp, { baseline: warmUp, gate: true, from: '5s' })).gate.outcome, 'met');
  await refuses(readReport(warmUp), /If it is a result file, .* --json report\.json/);
});

test('--fold makes one row, and its name may quote a group', async () => {
  const { labels } = await runOf(caseFile('query-strings.json'), { fold: '/find\\?q=\\d+=/find' });
  const figures = labels.map(({ name, requests, latencyMs }) => [
    name,
    requests,
    latencyMs.all.mean,
    latencyMs.all.p95.toFixed(2),
  ]);
  assert.deepEqual(figures, [['/find', 30, 34.5, '47.55']]);
  const path = fileWith(
    jmeterCsv(rows(6, (index) => ({ label: index < 5 ? `/${index % 2 ? 'a' : 'b'}/${index}` : 'Pay (card)' }))),
  );
  assert.deepEqual(rowsOf(await runOf(path, { fold: ['^(/\\w)/=$1/:id', 'Pay (card)=Pay'] })), {
    '/a/:id': 2,
    '/b/:id': 3,
    Pay: 1,
  });
});

test('too many ids are folded and said; labels that were chosen away do not count towards that', async () => {
  const path = fileWith(
    jmeterCsv(rows(1200, (index) => ({ label: index < 1198 ? `/products/${index}` : `/step/${index - 1197}` }))),
  );
  const run = await runOf(path);
  assert.deepEqual([rowsOf(run), codesOf(run)], [{ '/products/:id': 1198, '/step/:id': 2 }, ['labels-folded']]);
  assert.equal(await outcomeOf(path, '/products/:id:p95<1s'), 'met');
  assert.deepEqual(rowsOf(await runOf(path, { exclude: 'products' })), { '/step/1': 1, '/step/2': 1 });
  assert.deepEqual(rowsOf(await runOf(path, { fold: 'products=Product' })), {
    Product: 1198,
    '/step/1': 1,
    '/step/2': 1,
  });
  assert.deepEqual(rowsOf(await runOf(path, { include: '/1111$' })), { '/products/1111': 1 });
});

test("--by takes any of k6's tags, in JSON and CSV", async () => {
  const points = k6Named(9, (index) => ({
    name: `/${index % 2}`,
    scenario: index < 3 ? 'warm' : 'buy',
    ...(index < 4 && { team: 'red' }),
  }));
  for (const path of [k6Json(points), k6Csv(points)].map(fileWith)) {
    assert.deepEqual(rowsOf(await runOf(path, { by: 'scenario' })), { warm: 3, buy: 6 });
    assert.deepEqual(rowsOf(await runOf(path, { by: 'team' })), { red: 4, '(no team)': 5 });
    assert.deepEqual(rowsOf(await runOf(path, { by: 'scenario', exclude: ['warm', '^/1'] })), { buy: 3 });
  }
});

test("--by thread-group takes the group's name, in CSV and XML", async () => {
  const records = rows(9, (index) => ({ threadName: index % 3 ? `Buyers 1-${index}` : 'Back office 2-1' }));
  for (const path of [jmeterCsv(records), jmeterXml(records.map((each) => xmlSample(each)))].map(fileWith)) {
    assert.deepEqual(rowsOf(await runOf(path, { by: 'thread-group' })), { Buyers: 6, 'Back office': 3 });
  }
});

test('no choice turns a sub-result or a cut-off transaction into a request', async () => {
  const path = fileWith(jmeterCsv([row(), row({ label: 'Home-0', elapsed: 40 }), row({ at: 200, label: 'Cart' })]));
  assert.deepEqual(rowsOf(await runOf(path, { exclude: '^Home$' })), { Cart: 1 });
  assert.deepEqual(rowsOf(await runOf(path, { by: 'thread-group' })), { Users: 2 });
  const cut = caseFile('transaction-cut-at-ramp-down.jtl');
  for (const options of [{ by: 'thread-group' }, { exclude: 'Checkout' }, { fold: '.=All' }]) {
    assert.equal((await runOf(cut, options)).summary.requests, 35);
  }
  assert.deepEqual(rowsOf(await runOf(cut, { include: 'Checkout' })), { Checkout: 10 });
});

test('a choice gives the same in slices, and over merged files', async () => {
  const text = jmeterCsv(rows(200, (index) => ({ label: `/${index % 50}` })));
  const choice = { exclude: ['^/[12]'], fold: ['/3=Three'] };
  assert.deepEqual(contentOf(await read(text, { choice }, inSlices(3000, 2))), contentOf(await read(text, { choice })));
  const later = fileWith(jmeterCsv(rows(50, (index) => ({ at: 15_000 + index * 100, label: 'Late' }))));
  const run = await runOf([fileWith(text), later], { merge: true, from: '15s', include: ['Late', '/49'] });
  assert.deepEqual(rowsOf(run), { Late: 50, '/49': 1 });
});

test('traffic that is not counted can be left out by name', async () => {
  assert.equal(await outcomeOf(fixture('k6-browser.json'), 'error-rate<60%', { exclude: 'reset' }), 'met');
  const path = fileWith(k6Json([...requestPoints(), point('kafka_writer_message_count', 0, 9)]));
  assert.equal(await outcomeOf(path, 'p95<1s', { exclude: 'kafka' }), 'met');
});

test('methods on one URL have rows of their own, and a budget takes one of them or the whole URL', async (t) => {
  const { labels } = await runOf(orders);
  const figures = labels.map(({ name, requests, latencyMs }) => [name, requests, latencyMs.all.mean]);
  assert.deepEqual(figures, [
    [`POST ${ORDERS}`, 4, 900],
    [`GET ${ORDERS}`, 16, 20],
  ]);
  const json = join(workFolder(t), 'report.json');
  await report(orders, { json });
  for (const input of [orders, json]) {
    assert.equal(await outcomeOf(input, [`${ORDERS}:mean<197ms`, `GET ${ORDERS}:p95<21ms`]), 'met');
    for (const budget of [`${ORDERS}:mean<195ms`, `POST ${ORDERS}:p50<500ms`])
      assert.equal(await outcomeOf(input, budget), 'missed');
  }
  assert.equal(await outcomeOf(orders, [`${ORDERS}:recovery<5s`, `${ORDERS}:p95<1s`]), 'met');
  assert.deepEqual(rowsOf(await runOf(orders, { exclude: '^POST ' })), { [ORDERS]: 16 });
  const onlyGets = (budget) => outcomeOf(orders, budget, { exclude: '^POST ' });
  assert.equal(await onlyGets(`GET ${ORDERS}:p95<21ms`), 'met');
  assert.equal(await onlyGets(`GET ${ORDERS}:p95<19ms`), 'missed');
  assert.equal(await onlyGets(`POST ${ORDERS}:p95<1s`), 'unknown');
  const named = k6Named(4, (index) => ({ name: 'Login', method: index % 2 ? 'GET' : 'POST' }));
  assert.deepEqual(rowsOf(await runOf(fileWith(k6Json(named)))), { Login: 4 });
});

test('a baseline that has the URL as one label is compared with the whole URL', async (t) => {
  const fileOf = (duration, methods) =>
    fileWith(
      k6Json(
        k6Requests(400, (index) =>
          index % 2 ? {} : { duration, tags: { name: ORDERS, status: '200', method: methods[index % 4] } },
        ),
      ),
    );
  const baseline = join(workFolder(t), 'report.json');
  await report(fileOf(20, ''), { json: baseline });
  const methods = { 0: 'GET', 2: 'POST' };
  for (const budget of [`${ORDERS}:p95<+50%`, '*:p95<+50%']) {
    assert.equal(await outcomeOf(fileOf(20, methods), budget, { baseline }), 'met');
    assert.equal(await outcomeOf(fileOf(80, methods), budget, { baseline }), 'missed');
  }
});

test('--encoding reads windows-1251 and UTF-16, also gzipped, and its lack is explained', async (t) => {
  const path = caseFile('cp1251-labels.jtl');
  assert.match((await runOf(path)).warnings.find(({ code }) => code === 'not-utf-8').message, /--encoding/);
  const labels = rowsOf(await runOf(path, { encoding: 'windows-1251' }));
  assert.deepEqual(Object.values(labels), [10, 10, 10]);
  for (const name of Object.keys(labels)) assert.match(name, /^\p{Script=Cyrillic}+$/u);
  const wide = Buffer.from(
    `\uFEFF${readFileSync(fixture('k6-stdout.txt'), 'utf8').replaceAll('\n', '\r\n')}`,
    'utf16le',
  );
  const zipped = join(workFolder(t), 'result.gz');
  writeFileSync(zipped, gzipSync(wide));
  const expected = (await runOf(fixture('k6-stdout.txt'))).summary;
  for (const input of [fileWith(wide), zipped])
    assert.deepEqual((await runOf(input, { encoding: 'utf-16' })).summary, expected);
  await refuses(runOf(path, { encoding: 'utf-16' }), /, read as utf-16, is not a k6/);
  const turned = fileWith(wide.swap16());
  await refuses(runOf(turned, { encoding: 'utf-16' }), /Give --encoding utf-16be/);
  assert.deepEqual((await runOf(turned, { encoding: 'utf-16be' })).summary, expected);
});
