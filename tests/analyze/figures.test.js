import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { analyzeRun } from '../../dist/analyze/run.js';
import { runSchema } from '../../dist/model/run.js';
import { factsOf, recordingOf, runOf, seeded, steady } from './builders.js';

const near = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) <= 1e-9 * Math.max(1, expected), `${actual} is not ${expected}`);

function assertFigures(figures, latencies) {
  if (latencies.length === 0) return assert.equal(figures, null);
  const sorted = latencies.toSorted((a, b) => a - b);
  const at = (share) => {
    const position = share * (sorted.length - 1);
    const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
    return below + (above - below) * (position % 1);
  };
  const mean = sorted.reduce((a, b) => a + b) / sorted.length;
  const expected = { mean, min: at(0), max: at(1), p50: at(0.5), p90: at(0.9), p95: at(0.95), p99: at(0.99) };
  for (const [name, value] of Object.entries(expected)) near(figures[name], value);
}

function assertCounts(actual, samples) {
  const latencies = (keep) => samples.filter(keep).map((sample) => sample.ms);
  assert.equal(actual.requests, samples.length);
  assert.equal(actual.failed, latencies((sample) => sample.error).length);
  assertFigures(actual.latencyMs.all, latencies(Boolean));
  assertFigures(
    actual.latencyMs.succeeded,
    latencies((sample) => !sample.error),
  );
  assertFigures(
    actual.latencyMs.failed,
    latencies((sample) => sample.error),
  );
}

/** Enough samples for the linear sorts, with ties, zeros and outliers. */
const sampleSets = fc
  .record({
    seed: fc.integer({ min: 1, max: 1e9 }),
    count: fc.integer({ min: 1, max: 1500 }),
    whole: fc.boolean(),
    scale: fc.constantFrom(0.01, 3, 200, 9000),
  })
  .map(({ seed, count, whole, scale }) => {
    const random = seeded(seed);
    const pick = (...choices) => choices[Math.floor(random() * choices.length)];
    const samples = Array.from({ length: count }, (_, index) => {
      const ms =
        random() < 0.01 ? 400_000 * random() : pick(0, scale, scale * random(), scale * Math.exp(2 * random()));
      return {
        at: Math.floor(random() * 4000),
        ms: whole ? Math.round(ms) : ms,
        connect: whole ? 0 : ms * random(),
        label: pick('a', 'a', 'b', 'c'),
        kind: index > 0 && random() < 0.1 ? 'transaction' : 'request',
        error: random() < 0.2 ? pick('HTTP 503', 'timeout') : undefined,
      };
    });
    return { samples, random, options: whole ? { engine: 'jmeter', Durations: Uint32Array } : {} };
  });

test('percentiles interpolate at p·(n−1)', () => {
  const { all } = runOf(steady(10, 1, (_, index) => ({ ms: index + 1 }))).summary.latencyMs;
  for (const [name, value] of Object.entries({
    mean: 5.5,
    min: 1,
    max: 10,
    p50: 5.5,
    p90: 9.1,
    p95: 9.55,
    p99: 9.91,
  })) {
    near(all[name], value);
  }
});

test('whole-run and label figures equal those of a plain sort', () => {
  const property = fc.property(sampleSets, ({ samples, options }) => {
    const run = runSchema.parse(runOf(samples, options));
    const requests = samples.filter((sample) => sample.kind === 'request');
    assertCounts(run.summary, requests);
    for (const label of run.labels) {
      assertCounts(
        label,
        samples.filter((sample) => sample.label === label.name && sample.kind === label.kind),
      );
    }
    const total = (series) => series.reduce((a, b) => a + b) * run.timeline.bucketSeconds;
    assert.equal(total(run.timeline.sentPerSecond), requests.length);
    assert.equal(total(run.timeline.failedPerSecond), run.summary.failed);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('neither the order of the samples nor their blocks change any figure', () => {
  const property = fc.property(sampleSets, ({ samples, random, options }) => {
    const shuffled = samples
      .map((sample) => [random(), sample])
      .sort(([a], [b]) => a - b)
      .map(([, sample]) => sample);
    const budgets = ['p95<100ms'];
    assert.deepEqual(
      runOf(shuffled, { ...options, budgets, blockSize: 37, Durations: Float64Array }),
      runOf(samples, { ...options, budgets }),
    );
  });
  fc.assert(property, { seed: 2, numRuns: 40 });
});

test("k6's own duration leaves out the wait to connect, and JMeter's does not", () => {
  const samples = [{ at: 0, ms: 100.123456 + 8000.7, connect: 8000.7 }];
  assert.equal(runOf(samples).summary.engineDurationMs.max, 100.123456);
  assert.equal(runOf(samples, { engine: 'jmeter' }).summary.engineDurationMs.max, samples[0].ms);
});

test("the Summary Report follows JMeter's formulas", () => {
  const recording = recordingOf(
    [
      { at: 0, ms: 1, label: 'a' },
      { at: 500, ms: 2, label: 'a' },
      { at: 1998, ms: 2, label: 'a', error: 'HTTP 500' },
      { at: 1000, ms: 2, label: 'a' },
      { at: 0, ms: 4000, label: 'flow', kind: 'transaction' },
    ],
    { engine: 'jmeter' },
  );
  Object.assign(recording.labels[0], { receivedBytes: 4096, sentBytes: 1024 });
  const run = analyzeRun({ recording, server: null, facts: null, repeat: 1 });
  const [row, , total] = run.jmeterSummary;
  assert.deepEqual(row, {
    label: 'a',
    samples: 4,
    average: 1,
    min: 1,
    max: 2,
    stdDev: Math.sqrt(3) / 4,
    errorPercent: 25,
    throughputPerSecond: 2,
    receivedKbPerSecond: 2,
    sentKbPerSecond: 0.5,
    averageBytes: 1024,
  });
  assert.deepEqual([total.label, total.samples, total.throughputPerSecond], ['TOTAL', 5, 1.25]);
  assert.equal(run.summary.requests, 4);
});

test('the distribution goes only as far into the tail as the samples do', () => {
  const { distribution } = runOf(steady(1001, 1, (_, index) => ({ ms: index })));
  assert.deepEqual(distribution.at(0), { percentile: 0, latencyMs: 0 });
  assert.deepEqual(distribution.at(-1), { percentile: 99.9, latencyMs: 999 });
});

test('each of many labels is listed, many causes are folded, and every request still counts', () => {
  const samples = steady(1000, 1, (_, index) => ({
    ms: index,
    label: `/item/${index}`,
    error: `refused ${index % 90}`,
  }));
  const run = runOf(samples, { budgets: ['/item/999:p95<1s'] });
  assert.deepEqual(
    run.labels.map(({ name, requests }) => [name, requests]),
    samples.map(({ label }) => [label, 1]),
  );
  assert.deepEqual([run.errors.length, run.errors.reduce((total, error) => total + error.count, 0)], [51, 1000]);
});

test('a run without a request is failed, whatever the engine said', () => {
  for (const recording of [null, recordingOf([]), recordingOf([{ at: 0, ms: 5, kind: 'setup' }])]) {
    const run = runSchema.parse(analyzeRun({ recording, server: null, facts: factsOf(), repeat: 1 }));
    assert.deepEqual([run.status, run.summary.requests, run.summary.successRate], ['failed', 0, null]);
  }
});
