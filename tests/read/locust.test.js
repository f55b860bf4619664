import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from '../../dist/index.js';
import { START_MS, fileWith } from './support.js';

const lines = [
  { locust: '2.43.3' },
  { timeMs: START_MS, users: 3, worker: 0 },
  { timeMs: START_MS, users: 4, worker: 1 },
  { startMs: START_MS, latencyMs: 900, label: 'Login', bytes: 1, setup: true },
  { startMs: START_MS, latencyMs: 10.5, label: 'Café', bytes: 100 },
  { startMs: START_MS + 5, latencyMs: 2, label: 'Café', bytes: 20, failure: 'HTTP 503' },
].map((line) => JSON.stringify(line));
const runOf = async (text) => (await report([fileWith(text)])).variants[0].runs[0];

test("a Locust recording gives its requests, and adds up its workers' users", async () => {
  for (const text of [`${lines.join('\n')}\n`, `\uFEFF${lines.join('\r\n')}`]) {
    const { engine, summary, errors, timeline } = await runOf(text);
    assert.deepEqual([engine, summary.requests, summary.failed], ['locust', 2, 1]);
    assert.equal(summary.latencyMs.succeeded.max, 10.5);
    assert.equal(errors[0].cause, 'HTTP 503');
    assert.equal(timeline.users[0], 7);
  }
});

test('an event without a response time counts as in Locust, and is in no latency', async () => {
  const untimed = (label, more) => JSON.stringify({ startMs: START_MS, latencyMs: null, label, bytes: 0, ...more });
  const events = [untimed('Café'), untimed('Push'), untimed('Push'), untimed('Lost', { failure: 'Gone' })];
  const { summary, labels, warnings } = await runOf(`${[...lines, ...events].join('\n')}\n`);
  assert.deepEqual([summary.requests, summary.failed, summary.errorRate, summary.unanswered], [6, 2, 2 / 6, 1]);
  assert.deepEqual([summary.latencyMs.succeeded.min, summary.latencyMs.succeeded.p50], [10.5, 10.5]);
  const figuresOf = (wanted) =>
    labels
      .filter(({ name }) => name === wanted)
      .map(({ succeeded, latencyMs }) => [succeeded, latencyMs.succeeded?.min]);
  assert.deepEqual([figuresOf('Café'), figuresOf('Push')], [[[2, 10.5]], [[2, undefined]]]);
  assert.ok(!warnings.some(({ code }) => code === 'bad-records'));
});

test('a line that is cut off, or whose latency is no number, is no request and is told', async () => {
  const untimed = JSON.stringify({ startMs: START_MS, latencyMs: 'long', label: 'Café', bytes: 0 });
  for (const [last, code] of [
    [`${untimed}\n`, 'bad-records'],
    [lines[4].slice(0, -9), 'cut-off'],
  ]) {
    const { summary, warnings } = await runOf(`${lines.join('\n')}\n${last}`);
    assert.equal(summary.requests, 2);
    assert.ok(warnings.some((warning) => warning.code === code));
  }
});
