import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readResults } from '../../dist/read/results.js';
import { codesOf, countBy, fixture, inSlices, read, samplesOf, START_MS } from './support.js';
import { k6Csv, k6Json, k6Layouts, point, requestPoints, rfc3339 } from './writers.js';

const total = (values) => [...values].reduce((sum, value) => sum + value, 0);
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 0.001, `${actual} is not ${expected}`);

for (const name of ['k6.json', 'k6.csv']) {
  test(`${name}, recorded from k6, has the figures of that run's own summary`, async () => {
    const { metrics } = JSON.parse(readFileSync(fixture('k6-summary.json'), 'utf8'));
    const recording = await readResults(fixture(name));
    const samples = samplesOf(recording);
    assert.equal(samples.length, metrics.http_reqs.count);
    near(total(samples.map(({ connectMs }) => connectMs)) / samples.length, metrics.http_req_blocked.avg);
    near(
      total(samples.map(({ latencyMs, connectMs }) => latencyMs - connectMs)) / samples.length,
      metrics.http_req_duration.avg,
    );
    assert.equal(total(recording.dropped.values()), metrics.dropped_iterations.count);
    assert.deepEqual(
      countBy(recording, ({ kind }) => kind),
      { setup: 2, monitor: 1, request: 6 },
    );
    assert.deepEqual(
      countBy(recording, ({ cause }) => cause),
      { '': 5, 'HTTP 503': 2, 'request timeout': 2 },
    );
    assert.equal(countBy(recording, ({ label, kind }) => `${kind} ${label}`)['request 首頁, "home"'], 2);
    assert.deepEqual(recording.checks, [{ name: 'is 200', passed: 2, failed: 2 }]);
    const sums = recording.customMetrics.map(({ name, type, seconds }) => [
      name,
      type,
      total([...seconds.values()].map(({ sum }) => sum)),
    ]);
    assert.deepEqual(sums, [
      ['basket_size', 'trend', 7],
      ['orders', 'counter', 2],
    ]);
    assert.equal(recording.timeResolutionMs, name === 'k6.csv' ? 1000 : 1);
    assert.deepEqual(recording.warnings, []);
  });
}

test('with reduced systemTags, failures keep their causes and nameless requests share a label', async () => {
  const recording = await readResults(fixture('k6-reduced-tags.json'));
  assert.deepEqual(
    countBy(recording, ({ cause }) => cause),
    { '': 5, 'HTTP 503': 2, 'request timeout': 2 },
  );
  assert.deepEqual(
    countBy(recording, ({ label }) => label),
    { 'All requests': 7, '首頁, "home"': 2 },
  );
});

test('a request starts its duration and its wait for a connection before its time, to the microsecond', async () => {
  const text = k6Json(requestPoints({ duration: 12.345678901234567, blocked: 2.5e-7 })).replaceAll(
    '.123Z',
    '.123456789Z',
  );
  const [{ startMs, latencyMs }] = samplesOf(await read(text));
  assert.equal(latencyMs, 12.345678901234567 + 2.5e-7);
  near(startMs, START_MS + 0.456789 - latencyMs);
});

const judgements = [
  ['http_req_failed outranks the status', 0, { status: '404' }, ''],
  ['an unexpected 200 fails', 1, { status: '200' }, 'HTTP 200, marked as failed'],
  ['expected_response stands in for it', null, { status: '404', expected_response: 'true' }, ''],
  ['without either, the status decides', null, { status: '500' }, 'HTTP 500'],
  ['a redirect succeeds', null, { status: '302' }, ''],
  [
    'no response fails, even if expected',
    0,
    { status: '0', expected_response: 'true', error: 'request timeout' },
    'request timeout',
  ],
  ['an error code stands in for the status', 1, { error_code: '1503' }, 'HTTP 503'],
  ["the URL is no part of Go's error", 1, { status: '0', error: 'Get "https://example.com/a": EOF' }, 'EOF'],
];
for (const [rule, failed, tags, cause] of judgements) {
  test(`success: ${rule}`, async () => {
    for (const write of [k6Json, k6Csv])
      assert.equal(samplesOf(await read(write(requestPoints({ failed, tags }))))[0].cause, cause);
  });
}

test('points with null tags are read, with a warning that success is unknown', async () => {
  const recording = await read(k6Json(requestPoints({ failed: null, tags: null }), { layout: k6Layouts.of2019 }));
  assert.equal(samplesOf(recording)[0].latencyMs, 100);
  assert.deepEqual(codesOf(recording), ['success-unknown']);
});

test('whole-second CSV times keep equal requests apart', async () => {
  const points = [10, 20, 30].flatMap((duration) => requestPoints({ duration, blocked: duration / 10 }));
  for (const timeOf of [(ms) => Math.floor(ms / 1000), (ms) => rfc3339(ms - (ms % 1000), 8)]) {
    const recording = await read(k6Csv(points, { timeOf }));
    assert.deepEqual(
      samplesOf(recording).map(({ latencyMs }) => latencyMs),
      [11, 22, 33],
    );
    assert.equal(samplesOf(recording)[0].startMs, START_MS - 123 - 11);
    assert.equal(recording.timeResolutionMs, 1000);
  }
});

test('a custom tag marks the monitor scenario, whose dropped iterations are not the load', async () => {
  const tags = { scenario: 'monitor', status: '200' };
  const dropped = [point('dropped_iterations', 0, 1, tags), point('dropped_iterations', 0, 4, { scenario: 'spike' })];
  const recording = await read(
    k6Csv([...requestPoints(), ...requestPoints({ tags }), ...dropped], { tagColumns: ['status'] }),
  );
  assert.deepEqual(
    countBy(recording, ({ kind }) => kind),
    { request: 1, monitor: 1 },
  );
  assert.equal(total(recording.dropped.values()), 4);
});

test("the users of k6-operator's instances add up", async () => {
  const users = ['1', '2'].map((instance_id) => point('vus', 0, 30, { instance_id }));
  assert.deepEqual([...(await read(k6Json([...requestPoints(), ...users]))).users.values()], [60]);
});

test('a filtered file says what its figures lack', async () => {
  const points = [0, 1, 2].flatMap((at) => requestPoints({ at }));
  const onlyDurations = await read(k6Json(points.filter(({ metric }) => metric === 'http_req_duration')));
  assert.deepEqual([codesOf(onlyDurations), onlyDurations.hasConnectTimes], [['no-blocked-time'], false]);
  assert.deepEqual(codesOf(await read(k6Json(points.toSpliced(1, 1)))), ['requests-missing']);
});

test('a line that is not a point is reported with its number', async () => {
  const lines = k6Json([0, 1, 2, 3].flatMap((at) => requestPoints({ at }))).split('\n');
  lines[6] = lines[6].replace('"value":100', '"value":"slow"');
  lines.splice(10, 0, 'time="09:30" level=warning msg="Request Failed"');
  const recording = await read(lines.join('\r\n'), {}, inSlices(300));
  assert.equal(samplesOf(recording).length, 3);
  assert.deepEqual(codesOf(recording), ['bad-records']);
  assert.match(
    recording.warnings[0].message,
    /2 bad records.*line 7: its value is not a number; line 11: it is not JSON/,
  );
});

test('two k6 files joined end to end are pointed out, and a pause within one is not', async () => {
  const text = readFileSync(fixture('k6.json'), 'utf8');
  assert.deepEqual(codesOf(await read(text + text)), ['appended-runs']);
  const run = (from) => [0, 1, 2].flatMap((second) => requestPoints({ at: (from + second) * 1000 }));
  const users = (from, count) => Array.from({ length: count }, (_, second) => point('vus', (from + second) * 1000, 1));
  assert.deepEqual(codesOf(await read(k6Csv([...run(0), ...run(90), ...users(0, 93)]))), []);
  assert.deepEqual(codesOf(await read(k6Csv([...run(0), ...run(9), ...users(0, 3), ...users(9, 3)]))), [
    'appended-runs',
  ]);
});
