// JMeter's and k6's files as they really come, each with its right figures.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { report } from '../../dist/index.js';
import { bundledPath } from '../../dist/paths.js';
import { codesOf, contentOf, fileWith, fixture, inSlices, read } from '../read/support.js';
import { jmeterCsv, jmeterXml, k6Csv, k6Json, point, requestPoints, row, rows, xmlSample } from '../read/writers.js';

const caseFile = (name) => bundledPath('tests', 'fixtures', 'cases', name);
const runOf = async (path) => (await report(path)).variants[0].runs[0];
const outcomeOf = async (path, budget = 'p95<2s') => (await report(path, { budget, gate: true })).gate.outcome;
const rounded = (value) => Number(value.toFixed(2));
const figuresOf = ({ summary: { requests, failed, latencyMs } }) => [
  requests,
  failed,
  rounded(latencyMs.all.mean),
  rounded(latencyMs.all.p95),
];
const rowsOf = ({ labels }) => labels.map(({ kind, name, requests }) => `${kind} ${name} ${requests}`).sort();
const causesOf = ({ errors }) => Object.fromEntries(errors.map(({ cause, count }) => [cause, count]));
const asCsvAndXml = (records) =>
  [jmeterCsv(records), jmeterXml(records.map((each) => xmlSample(each, '', 'sample')))].map(fileWith);

const blank = { responseMessage: '', dataType: '' };
const whole = { responseMessage: 'Number of samples in transaction : 1, number of failing samples : 0', dataType: '' };

for (const [name, figures] of Object.entries({
  'transaction-cut-at-ramp-down.jtl': [35, 0, 32.34, 62.3],
  'unquoted-comma-failure-message.jtl': [30, 10, 24.5, 37.55],
  'websocket-only.json': [30, 0, 24.5, 37.55],
  'browser-only.json': [30, 0, 24.5, 37.55],
  'json-array.json': [30, 0, 24.5, 37.55],
})) {
  test(`${name} gives its requests, failures, mean and p95`, async () => {
    const run = await runOf(caseFile(name));
    assert.deepEqual(figuresOf(run), figures);
    assert.deepEqual(
      codesOf(run).filter((code) => code !== 'idle-gaps'),
      [],
    );
  });
}

test('cut-off transactions have a row of their own, even if none was ever complete', async () => {
  const path = caseFile('transaction-cut-at-ramp-down.jtl');
  assert.deepEqual(
    rowsOf(await runOf(path)).filter((text) => text.includes('Checkout')),
    ['cut-off Checkout 5', 'transaction Checkout 10'],
  );
  const journey = row({ label: 'Journey', elapsed: 900, ...blank });
  const files = [
    jmeterCsv([journey, row({ at: 700 })]),
    jmeterXml([xmlSample(journey, xmlSample(row({ at: 700 })), 'sample')]),
  ];
  for (const text of files)
    assert.deepEqual(rowsOf(await runOf(fileWith(text))), ['cut-off Journey 1', 'request Home 1']);
});

test('a sampler with no message, data type or URL is a request', async () => {
  const records = [
    row(),
    row({ at: 100, label: 'Send', success: 'false', ...blank }),
    row({ label: 'Visit', ...whole }),
  ];
  for (const path of asCsvAndXml(records)) {
    assert.deepEqual(rowsOf(await runOf(path)), ['request Home 1', 'request Send 1', 'transaction Visit 1']);
  }
});

test('failures stamped 0 count, and have no place in time', async () => {
  const { summary, warnings } = await runOf(caseFile('failed-at-timestamp-zero.jtl'));
  assert.deepEqual(
    [summary.requests, summary.failed, summary.durationSeconds, rounded(summary.successPerSecond)],
    [40, 10, 5.839, 5.14],
  );
  assert.ok(!codesOf({ warnings }).includes('appended-runs'));
  const mostly = rows(30, (index) => (index < 28 ? { timeStamp: 0, elapsed: 0, success: 'false' } : {}));
  for (const path of asCsvAndXml(mostly)) {
    const { requests, failed, durationSeconds } = (await runOf(path)).summary;
    assert.deepEqual([requests, failed, durationSeconds], [30, 28, 0.2]);
  }
});

test('an unquoted message keeps its commas, and two rows on one line are still a bad record', async () => {
  const records = rows(3, (index) =>
    index === 1 ? { success: 'false', failureMessage: 'Busy, try later, please' } : {},
  );
  const text = jmeterCsv(records).replaceAll('"', '');
  assert.deepEqual(causesOf(await runOf(fileWith(text))), { 'Busy, try later, please': 1 });
  const joined = jmeterCsv(rows(3, () => ({ success: 'false' }))).replace(/0\n(?=\d)/, '0');
  assert.deepEqual(codesOf(await read(joined)), ['bad-records']);
});

test('an unquoted message in the first row of a file without a header does not set its columns', async () => {
  const lines = readFileSync(caseFile('unquoted-comma-failure-message.jtl'), 'utf8').split('\n');
  const run = await runOf(fileWith(lines.slice(1).join('\n')));
  assert.deepEqual([figuresOf(run), codesOf(run)], [[30, 10, 24.5, 37.55], []]);
});

test('a transaction a little below zero took no time, and a request below zero is bad', async () => {
  for (const path of asCsvAndXml([...rows(30), row({ label: 'Visit', elapsed: -3, ...whole })])) {
    assert.equal((await runOf(path)).labels.find(({ name }) => name === 'Visit').latencyMs.all.max, 0);
    assert.equal(await outcomeOf(path), 'met');
  }
  for (const path of asCsvAndXml([...rows(30), row({ elapsed: -3 })])) assert.equal(await outcomeOf(path), 'unknown');
});

test('setUp and tearDown thread groups are shown, out of the summary, and never pass alone', async () => {
  const seed = row({ at: -9000, label: 'Seed', elapsed: 9000, threadName: 'setUp Thread Group 1-1' });
  const wipe = row({ at: 3000, label: 'Wipe', success: 'false', threadName: 'host-2-tearDown Thread Group 1-1' });
  for (const path of asCsvAndXml([seed, ...rows(30), wipe])) {
    const run = await runOf(path);
    assert.deepEqual([...figuresOf(run), run.summary.durationSeconds], [30, 0, 100, 100, 3]);
    assert.deepEqual(rowsOf(run), ['request Home 30', 'setup Seed 1', 'setup Wipe 1']);
  }
  assert.equal(await outcomeOf(fileWith(jmeterCsv([seed])), 'p95<20s'), 'unknown');
});

test("k6's stdout is read among its banner, progress and summary", async () => {
  const run = await runOf(fixture('k6-stdout.txt'));
  assert.deepEqual([run.summary.requests, codesOf(run).filter((code) => code !== 'idle-gaps')], [3, []]);
});

test('wherever the console cuts a point, the point is mended; a lost part is reported', async () => {
  const tags = { name: 'Add to cart', status: '200' };
  const clean = k6Json([0, 500].flatMap((at) => requestPoints({ at, blocked: 5, tags })));
  const expected = contentOf(await read(clean));
  const start = clean.indexOf('{"metric":"http_req_duration"');
  const banner = '     execution: local\n\n';
  const progress =
    '\nrunning (01.0s), 4/4 VUs, 402 complete and 0 interrupted iterations\ndefault   [  33% ] 4 VUs  1.0s/3s\n';
  const log = 'time="2025-03-14T09:30:00Z" level=info msg="{\\"a\\":{}}" source=console\n';
  for (let cut = start; cut <= clean.indexOf('\n', start); cut++) {
    for (const between of [progress, log]) {
      assert.deepEqual(
        contentOf(await read(banner + clean.slice(0, cut) + between + clean.slice(cut))),
        expected,
        `at ${cut}`,
      );
    }
  }
  const lost = banner + clean.slice(0, start + 50) + progress + clean.slice(clean.indexOf('\n', start));
  assert.equal(await outcomeOf(fileWith(lost)), 'unknown');
});

test('points in an array, on one line or many, are read; an array that never closes is cut off', async () => {
  const lines = k6Json([0, 500].flatMap((at) => requestPoints({ at, tags: { name: 'a"}{\\', status: '200' } })));
  const points = lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const expected = contentOf(await read(lines));
  const pretty = (value) => JSON.stringify(value, null, 2);
  for (const text of [JSON.stringify(points), `\uFEFF${pretty(points)}`, points.map(pretty).join('\r\n')]) {
    assert.deepEqual(contentOf(await read(text, {}, inSlices(1e6, 1, 64))), expected);
  }
  assert.deepEqual(codesOf(await read(JSON.stringify(points).slice(0, -1))), ['cut-off']);
});

test('failed gRPC calls miss the gate', async () => {
  const path = caseFile('grpc-with-one-http-login.json');
  const run = await runOf(path);
  assert.deepEqual([run.summary.requests, causesOf(run)], [31, { 'gRPC UNAVAILABLE': 6 }]);
  assert.equal(await outcomeOf(path, 'error-rate<1%'), 'missed');
});

// Recorded with k6 1.2.3: a login, three calls of which one timed out, two streams, and three sessions in each WebSocket API.
test("a real run's calls, streams and sessions are judged by their own statuses", async () => {
  const run = await runOf(fixture('k6-protocols.json'));
  assert.deepEqual(
    [run.summary.requests, causesOf(run)],
    [11, { 'gRPC UNAVAILABLE': 2, 'HTTP 403': 2, 'no response': 2 }],
  );
  assert.deepEqual(
    codesOf(run).filter((code) => code !== 'idle-gaps'),
    ['timeouts-unrecorded', 'messages-untimed'],
  );
});

// A page with three images and a fetch. The server answered 404 and 500, and closed the connection of one image.
test('a browser request that got no response keeps a gate from passing', async () => {
  const run = await runOf(fixture('k6-browser.json'));
  assert.deepEqual([run.summary.requests, causesOf(run)], [4, { 'HTTP 404': 1, 'HTTP 500': 1 }]);
  assert.match(
    run.warnings.find(({ code }) => code === 'uncounted-traffic').message,
    /1 browser request that got no response/,
  );
  const answered = readFileSync(fixture('k6-browser.json'), 'utf8').replace(/.*reset\.png.*\n/g, '');
  assert.equal(await outcomeOf(fixture('k6-browser.json'), 'error-rate<60%'), 'unknown');
  assert.equal(await outcomeOf(fileWith(answered), 'error-rate<60%'), 'met');
});

test("an extension's traffic, an endless stream or an untimed session makes a gate unknown; a script's metric does not", async () => {
  const call = point('grpc_req_duration', 0, 5, { name: '/shop.Cart/Get', status: '0' });
  for (const [metric, outcome] of Object.entries({
    kafka_writer_message_count: 'unknown',
    grpc_streams: 'unknown',
    ws_sessions: 'unknown',
    kafka_lag: 'met',
  })) {
    const points = [
      ...requestPoints(),
      call,
      point('checks', 0, 1, { check: 'OK' }),
      point(metric, 0, 1, { name: '/shop.Cart/Watch' }),
    ];
    for (const write of [k6Json, k6Csv]) assert.equal(await outcomeOf(fileWith(write(points))), outcome, metric);
  }
});

test('a request whose duration is missing is noticed without http_reqs too', async () => {
  const text = readFileSync(caseFile('json-array.json'), 'utf8').replace('http_req_duration', 'other');
  assert.deepEqual(codesOf(await read(text)), ['requests-missing']);
});

test('no-break spaces do not hide a transaction', async () => {
  const text = jmeterCsv([row(), row({ label: 'Visit', ...whole })]).replace('Number of ', 'Number\u00a0of\u00a0');
  assert.deepEqual(rowsOf(await runOf(fileWith(text))), ['request Home 1', 'transaction Visit 1']);
});
