// Each format tells a failure with a response from one without, and k6's shows the requests that it sent twice.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { mergeRecordings } from '../../dist/read/merge.js';
import { RESENT } from '../../dist/read/review/resent.js';
import { codesOf, contentOf, countBy, fixture, inSlices, read, START_MS } from './support.js';
import { jmeterCsv, jmeterXml, k6Csv, k6Json, k6Layouts, point, requestPoints, row, xmlSample } from './writers.js';

const kindsOf = ({ blocks, failureKinds }) =>
  blocks.flatMap(({ cause, length }) => [...cause.subarray(0, length)].map((id) => failureKinds[id]));
const ALL_THREE = ['answered', 'unanswered', 'unclear'];

test("k6's status tells whether a failure was answered", async () => {
  const tagSets = [{ status: '503' }, { status: '0', error: 'dial: connection refused' }, {}];
  const points = tagSets.flatMap((tags, at) => requestPoints({ at, failed: 1, tags }));
  const calls = ['5', '14'].map((status) => point('grpc_req_duration', 9, 1, { status }));
  for (const write of [k6Json, k6Csv]) {
    assert.deepEqual(kindsOf(await read(write(points))), ALL_THREE);
    assert.deepEqual(kindsOf(await read(write(calls))), ['answered', 'unanswered']);
  }
});

test("JMeter's code tells it, whatever an assertion says, and a merge keeps it", async () => {
  const rows = [
    { responseCode: '200', failureMessage: 'The body says timeout' },
    { responseCode: 'Non HTTP response code: java.net.SocketTimeoutException' },
    { responseCode: '', responseMessage: '' },
  ].map((fields, at) => row({ at, success: 'false', ...fields }));
  for (const text of [jmeterCsv(rows), jmeterXml(rows.map((one) => xmlSample(one)))]) {
    const recording = await read(text);
    assert.deepEqual(kindsOf(recording), ALL_THREE);
    assert.deepEqual(kindsOf(mergeRecordings([recording, recording])), [...ALL_THREE, ...ALL_THREE]);
  }
});

test('folding the causes does not mix the answered with the unanswered', async () => {
  const word = (index) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
  const rows = Array.from({ length: 400 }, (_, at) =>
    row({
      at,
      success: 'false',
      failureMessage: word(at),
      responseCode: at % 2 ? `Non HTTP response code: ${word(at)}` : '200',
    }),
  );
  const recording = await read(jmeterCsv(rows), {}, inSlices(4000));
  assert.ok(codesOf(recording).includes('causes-folded'));
  assert.deepEqual(
    kindsOf(recording),
    rows.map((_, at) => ALL_THREE[at % 2]),
  );
});

const gatlingLog = (lines) => `RUN\tShop\tshop\t${START_MS}\t \t3.9.5\n${lines.join('\n')}\n`;
const gatlingRequest = (ending) => `REQUEST\t\tHome\t${START_MS}\t${START_MS + 9}\t${ending}`;

test("Gatling's and Locust's words tell it", async () => {
  const messages = {
    'status.find.is(200), but actually found 302': 'answered',
    'jsonPath($.timeout).find.exists, found nothing': 'answered',
    'Request timeout to example.com/192.0.2.1:80 after 60000 ms': 'unanswered',
    'j.n.ConnectException: Connection refused': 'unanswered',
    'j.i.IOException: Premature close': 'unanswered',
    'Out of stock': 'unclear',
  };
  const log = gatlingLog(Object.keys(messages).map((message) => gatlingRequest(`KO\t${message}`)));
  assert.deepEqual(kindsOf(await read(log)), Object.values(messages));

  const failures = ['HTTP 500', 'RemoteDisconnected: Remote end closed connection without response', 'Out of stock'];
  const lines = failures.map((failure) => JSON.stringify({ startMs: START_MS, latencyMs: 1, label: 'Home', failure }));
  assert.deepEqual(kindsOf(await read(`${lines.join('\n')}\n`)), ALL_THREE);
});

const countsOf = ({ warnings }) => Object.fromEntries(warnings.map(({ code, count }) => [code, count]));

test('a file shows the work that its engine broke off', async () => {
  const ended = (tags) => point('data_sent', 9, 80, tags);
  const points = [
    ...requestPoints(),
    ...[{ group: '::setup' }, { scenario: 'a' }, { scenario: 'a' }, { scenario: 'a' }].map(ended),
    point('iterations', 9, 1, { scenario: 'a' }),
  ];
  for (const write of [k6Json, k6Csv]) assert.deepEqual(countsOf(await read(write(points))), { 'work-abandoned': 2 });
  const users = ['START', 'START', 'END'].map((event) => `USER\tBuy\t${event}\t${START_MS}`);
  assert.deepEqual(countsOf(await read(gatlingLog([...users, gatlingRequest('OK\t ')]))), { 'work-abandoned': 1 });
});

test('only a check can show a gRPC call that timed out', async () => {
  const call = point('grpc_req_duration', 0, 5, { name: 'Get', status: '0' });
  const checked = (...values) => k6Json([call, ...values.map((value) => point('checks', 0, value, { check: 'OK' }))]);
  assert.deepEqual(codesOf(await read(checked())), ['timeouts-unrecorded']);
  assert.deepEqual(codesOf(await read(checked(1))), []);
  assert.deepEqual(countsOf(await read(checked(1, 0, 0))), { 'calls-unrecorded': 2 });
  const oneChecked = k6Json([call, call, point('checks', 0, 1, { check: 'Logged in' })]);
  assert.deepEqual(codesOf(await read(oneChecked)), ['timeouts-unrecorded']);
  const withHttp = k6Json([call, ...requestPoints()]);
  assert.deepEqual(codesOf(await read(withHttp, { choice: { exclude: ['Get'] } })), []);
});

test('the steps without a sample are known under any choice of labels', async () => {
  const unsentUnder = async (choice) =>
    (await read(k6Json(requestPoints()), { choice: { ...choice, steps: ['Home', 'Pay', 'Debug'] } })).unsentSteps;
  assert.deepEqual(await unsentUnder({}), ['Pay', 'Debug']);
  assert.deepEqual(await unsentUnder({ fold: ['.*=All'], exclude: ['Debug'] }), ['Pay']);
});

const resentIn = (recording) => countBy(recording, ({ cause }) => cause)[RESENT] ?? 0;

// Recorded with k6 1.2.3. One server dropped 11 of 112 requests. The other closed each connection after 80 ms without a
// request, which was also the users' pause, so that k6 had to send 131 of 490 requests twice.
test('a real server that drops requests is told from one that closes idle connections', async () => {
  const counts = { 'k6-dropped.json.gz': 11, 'k6-dropped.csv.gz': 11, 'k6-closes-idle.csv.gz': 0 };
  for (const [name, resent] of Object.entries(counts)) {
    const text = gunzipSync(readFileSync(fixture(name)));
    const recording = await read(text);
    assert.deepEqual([resentIn(recording), codesOf(recording)], [resent, []], name);
    assert.deepEqual(contentOf(await read(text, {}, inSlices(20_000, 2))), contentOf(recording), name);
  }
});

/** Blocked, connecting and sending, in milliseconds. */
const TIMINGS = { reused: [0.005, 0, 0.02], opened: [0.2, 0.15, 0.05], resent: [0.2, 0, 0.6], stalled: [3, 0, 0.02] };

/** 100 requests in 10 s by two users. `every` gives the period of each sort that is not `reused`. */
function runWith(every, tags = {}) {
  const requests = Array.from({ length: 100 }, (_, index) => {
    const sort = Object.keys(every).find((name) => (index + 1) % every[name] === 0) ?? 'reused';
    const [blocked, connecting, sending] = TIMINGS[index < 2 ? 'opened' : sort];
    const values = { duration: 1 + index, blocked, connecting, sending, failed: 0 };
    return Object.entries(values).map(([name, value]) =>
      point(`http_req_${name}`, index * 100, value, { status: '200', ...tags }),
    );
  });
  return [point('vus_max', 0, 2), ...requests.flat()];
}

test('the timings of a resend count by how far they outnumber what a busy machine gives', async () => {
  const proof = point('loadlab_resent', 9999, 100.2);
  const cases = {
    'one may be a stall': [runWith({ resent: 100 }), 0, {}],
    'unless the script proves it': [[...runWith({ resent: 100 }), proof], 1, {}],
    'two are likely': [runWith({ resent: 50 }), 0, { 'likely-resent': 2 }],
    'ten are certain': [runWith({ resent: 10 }), 10, {}],
    'but not among as many stalls': [runWith({ resent: 10, stalled: 9 }), 0, {}],
    'where one proof leaves the rest in doubt': [
      [...runWith({ resent: 10, stalled: 9 }), proof],
      1,
      { 'likely-resent': 9 },
    ],
    'none counts where idle connections are closed': [[...runWith({ resent: 20, opened: 3 }), proof], 0, {}],
    'which a rare orderly close does not show': [runWith({ resent: 10, opened: 33 }), 10, {}],
    'over HTTP/2 a drop is recorded': [runWith({ resent: 10 }, { proto: 'HTTP/2.0' }), 0, {}],
  };
  const writers = [k6Json, k6Csv, (points) => k6Json(points, { layout: k6Layouts.sortedKeys })];
  for (const [name, [points, resent, warnings]] of Object.entries(cases)) {
    for (const write of writers) {
      const recording = await read(write(points));
      assert.deepEqual([resentIn(recording), countsOf(recording)], [resent, warnings], name);
    }
  }
});
