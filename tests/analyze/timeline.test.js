import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bySecond, codesOf, epochMs, everySecond, runOf, steady } from './builders.js';

test('sent counts starts, outcomes count ends, and latency is filed under the start', () => {
  const { timeline, errors, spike, summary } = runOf([
    { at: 0, ms: 2500, connect: 30 },
    { at: 100, ms: 100, connect: 10 },
    { at: 1200, ms: 2000, error: 'timeout' },
  ]);
  assert.deepEqual(timeline.sentPerSecond, [2, 1, 0, 0]);
  assert.deepEqual(timeline.succeededPerSecond, [1, 0, 1, 0]);
  assert.deepEqual(timeline.failedPerSecond, [0, 0, 0, 1]);
  assert.deepEqual(timeline.inFlight, [2, 2, 2, 1]);
  assert.deepEqual(timeline.p50Ms, [1300, null, null, null]);
  assert.deepEqual(timeline.connectMs, [20, 0, null, null]);
  assert.deepEqual(errors, [
    {
      cause: 'timeout',
      count: 1,
      firstAtSeconds: 3.2,
      lastAtSeconds: 3.2,
      sentFromSeconds: 1,
      sentToSeconds: 2,
      labels: ['home'],
    },
  ]);
  assert.deepEqual([spike.firstErrorAtSeconds, spike.drainSeconds, summary.durationSeconds], [3.2, 2, 3.2]);
});

test('the planned curve lies on the requests of a ramp from zero', () => {
  // At a rate of 2t, request n is due at √n.
  const samples = Array.from({ length: 99 }, (_, index) => ({ at: 5000 + 1000 * Math.sqrt(index + 1), ms: 10 }));
  const ratePoints = [
    { atSeconds: 0, perSecond: 0 },
    { atSeconds: 10, perSecond: 20 },
  ];
  const { timeline, startedAt } = runOf(samples, { facts: { load: { ratePoints } } });
  assert.equal(Date.parse(startedAt), epochMs + 5000);
  assert.deepEqual(timeline.plannedPerSecond, [1, 3, 5, 7, 9, 11, 13, 15, 17, 19]);
  assert.deepEqual(timeline.sentPerSecond, [0, 3, 5, 7, 9, 11, 13, 15, 17, 19]);
});

test('a day-long run has wide buckets and a small report', () => {
  const run = runOf(Array.from({ length: 8640 }, (_, index) => ({ at: index * 10_000, ms: 100 + (index % 97) / 7 })));
  assert.deepEqual([run.timeline.bucketSeconds, run.timeline.sentPerSecond[5]], [120, 0.1]);
  assert.ok(JSON.stringify(run).length < 60_000);
  assert.deepEqual(codesOf(run), []);
});

test('a stray timestamp counts, but stretches neither the charts nor the throughput', () => {
  const samples = steady(100, 30, () => ({ ms: 10 }));
  for (const at of [-epochMs, -3_600_000, 3_600_000, 3e12]) {
    const run = runOf([...samples.slice(0, 77), { at, ms: 10, error: 'timeout' }, ...samples.slice(77)]);
    assert.deepEqual(
      [run.summary.requests, run.summary.durationSeconds, run.summary.successPerSecond],
      [3001, 30, 100],
    );
    assert.deepEqual([run.timeline.bucketSeconds, run.errors[0].count], [1, 1]);
    assert.deepEqual(codesOf(run), ['stray-timestamps']);
  }
});

test('two runs years apart still give a bounded timeline', () => {
  const samples = steady(50, 2, (second) => ({ ms: 10, ...(second === 1 && { at: 1e11 }) }));
  assert.ok(runOf(samples).timeline.sentPerSecond.length <= 900);
});

test('whole-second timestamps do not inflate what is in flight', () => {
  const samples = steady(200, 5, (second) => ({ at: (second + 1) * 1000 - 10, ms: 10 }));
  assert.equal(runOf(samples, { timeResolutionMs: 1000 }).summary.peakInFlight, 2);
});

test('users, dropped arrivals and custom metrics share the buckets', () => {
  const seconds = bySecond([{ count: 2, sum: 10, min: 4, max: 6 }]);
  const { timeline, summary } = runOf(
    steady(10, 3, () => ({ ms: 50 })),
    {
      users: bySecond([3, 5]),
      dropped: bySecond([0, 4]),
      customMetrics: [
        { name: 'wait', type: 'trend', seconds },
        { name: 'orders', type: 'counter', seconds },
      ],
    },
  );
  assert.deepEqual([timeline.users, timeline.droppedPerSecond, summary.dropped], [[3, 5, 5], [0, 4, 0], 4]);
  assert.deepEqual(
    timeline.custom.map(({ values }) => values),
    [
      [10, 0, 0],
      [5, null, null],
    ],
  );
});

test('server figures are those of the run, not of start-up or warm-up', () => {
  const readings = everySecond(30, (second) => ({
    threads: second < 10 ? 99 : 8,
    queue: second === 15 ? 3 : second > 21 ? 500 : 0,
    cpuSeconds: second < 10 ? second * 2 : 20 + (second - 10) * 0.5,
    completedWorkItems: second * 300,
    processors: 2,
    memoryBytes: 2 ** 27,
  }));
  const { timeline, series, ...figures } = runOf(
    steady(100, 10, (_, index) => ({ at: 10_000 + index * 10, ms: 10 })),
    { readings },
  ).server;
  assert.deepEqual(figures, {
    peakThreads: 8,
    peakQueue: 3,
    minThreads: null,
    processors: 2,
    peakCpuPercent: 25,
    peakMemoryMb: 128,
    cpuMsPerRequest: 5,
    workItems: 3000,
  });
  assert.deepEqual([timeline.queue[5], timeline.workItemsPerSecond[5]], [3, 300]);
  assert.deepEqual(
    series.map(({ role, values }) => [role, values[5]]),
    Object.entries({ workers: 8, queue: 3, work: 300, cpu: 25, memory: 128 }),
  );
});

test('work items leave out the jump that follows the run', () => {
  const workItemsAt = (each) => {
    const readings = everySecond(12, (second) => ({
      completedWorkItems: Math.min(second, 10.6) * 100 * each + (second > 10 ? 2500 : 0),
    }));
    return runOf(
      steady(100, 10.6, () => ({ ms: 10 })),
      { readings },
    ).server.workItems;
  };
  assert.deepEqual([1, 2, 3].map(workItemsAt), [1060, 2120, 3180]);
});

test('work items include the queue that drains in the last moment', () => {
  const readings = everySecond(12, (second) => ({
    completedWorkItems: Math.min(second, 10) * 100 + (second > 10 ? 800 + 2500 : 0),
    queue: second === 10 ? 800 : 0,
  }));
  const samples = steady(100, 10.6, () => ({ ms: 10 }));
  assert.equal(runOf(samples, { readings }).server.workItems, 1800);
});

test('server figures from another time are left out', () => {
  const run = runOf([{ at: 60_000, ms: 10 }], { readings: everySecond(5, () => ({ threads: 4 })) });
  assert.equal(run.server, undefined);
});

test('bursts are reported as they were delivered', () => {
  const burst = (fromMs, stepMs) =>
    Array.from({ length: 100 }, (_, index) => ({ at: fromMs + index * stepMs, ms: 200 }));
  const run = runOf([...burst(0, 1), ...burst(30_000, 40)], {
    facts: { load: { model: 'burst', burstSize: 100, planned: 200 } },
  });
  assert.deepEqual(run.bursts, [
    { atSeconds: 0, requests: 100, spreadSeconds: 0.099, peakInFlight: 100 },
    { atSeconds: 30, requests: 100, spreadSeconds: 3.96, peakInFlight: 5 },
  ]);
  assert.deepEqual(codesOf(run), ['burst-spread', 'idle-gaps']);
  assert.deepEqual([run.summary.successPerSecond, run.summary.activeSuccessPerSecond].map(Math.round), [6, 45]);
});

const slowDuring = (isSlow, budgets = ['p95<500ms']) =>
  runOf(
    steady(20, 30, (second) => ({ ms: isSlow(second) ? 900 : 100 })),
    { budgets },
  ).spike;

test('spike figures give when the budget broke and how long it took to hold again', () => {
  const { budgetBroke, recovered, recoverySeconds, peakBacklog } = slowDuring((second) => second >= 10 && second < 17);
  assert.deepEqual([budgetBroke, recovered, recoverySeconds], [{ atSeconds: 10, offeredPerSecond: 20 }, true, 7]);
  assert.deepEqual(peakBacklog, { atSeconds: 10, requests: 18 });
});

test('a budget that is broken to the end has not recovered', () => {
  const { recovered, recoverySeconds } = slowDuring((second) => second >= 10);
  assert.deepEqual([recovered, recoverySeconds], [false, null]);
});

test('a cold first second is no break, unless it alone misses the budget', () => {
  assert.equal(slowDuring((second) => second === 0).budgetBroke, null);
  assert.equal(slowDuring((second) => second === 0, ['max<500ms']).budgetBroke.atSeconds, 0);
});

test('any series is put on the buckets by its kind, with or without a role', () => {
  const points = everySecond(4, (second) => ({ value: second * 10 }));
  const series = ['gauge', 'total', 'mean'].map((kind) => ({ name: kind, role: null, unit: 'jobs', kind, points }));
  const { server } = runOf(
    steady(10, 4, () => ({ ms: 10 })),
    { server: { series, processors: null, warnings: [] } },
  );
  assert.deepEqual(
    server.series.map(({ name, unit, values }) => [name, unit, values]),
    [
      ['gauge', 'jobs', [0, 10, 20, 30]],
      ['total', 'jobs', [10, 10, 10, 10]],
      ['mean', 'jobs', [10, 20, 30, 40]],
    ],
  );
});
