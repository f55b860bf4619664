import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  bySecond,
  codesOf,
  everySecond,
  flatRun,
  normal,
  readFirstScreen,
  reportOf,
  runOf,
  seeded,
  steady,
} from './builders.js';

/** A server that serves `slots` requests at a time, in order of arrival. */
function queueOf(slots, serviceMs) {
  const freeAt = Array(slots).fill(0);
  let turn = 0;
  return (at) => {
    const slot = turn++ % slots;
    freeAt[slot] = Math.max(at, freeAt[slot]) + serviceMs;
    return { at, ms: freeAt[slot] - at };
  };
}

/** 100 requests a second, and 300 from second 5 to 15, at a server that can do 200. */
function overload() {
  const serve = queueOf(20, 100);
  const samples = [];
  for (let at = 0; at < 25_000; at += at >= 5000 && at < 15_000 ? 1000 / 300 : 10) samples.push(serve(at));
  return samples;
}

/** 30 users, who do not think, at 10 slots of 1 s. */
function closedQueue() {
  const serve = queueOf(10, 1000);
  const samples = Array.from({ length: 30 }, (_, user) => serve(user * 100));
  for (let next = 0; samples.length < 200; next++) samples.push(serve(samples[next].at + samples[next].ms));
  return samples.sort((a, b) => a.at - b.at);
}

const waitingAt = (samples, serviceMs, second) =>
  samples.filter(({ at, ms }) => at <= second * 1000 && at + ms - serviceMs > second * 1000).length;
const serverOf = (readingAt, cores = 0.2) =>
  everySecond(40, (second) => ({
    threads: 20,
    minThreads: 16,
    queue: 0,
    processors: 2,
    cpuSeconds: second * cores,
    ...readingAt(second),
  }));
const machineOf = (generatorCores, machineCores) => everySecond(40, () => ({ generatorCores, machineCores }));
const causesOf = (run) => run.diagnoses.map((diagnosis) => diagnosis.cause);
const samples = overload();
const queued = (second) => ({ queue: waitingAt(samples, 100, second) });
const closed = { facts: { load: { model: 'closed' } }, users: bySecond(Array(20).fill(30)) };

test('a standing queue with an idle CPU is starvation, with the threads that the load needs', () => {
  const run = runOf(samples, { readings: serverOf(queued) });
  const [{ threadsNeeded, threadsAvailable, spans }] = run.diagnoses;
  assert.deepEqual([causesOf(run), threadsNeeded, threadsAvailable], [['thread-pool-starvation'], 30, 20]);
  assert.equal(spans[0].fromSeconds, 6);
});

test('under a closed model the need is that of users who are not held up', () => {
  const run = runOf(closedQueue(), {
    ...closed,
    readings: serverOf(() => ({ threads: 10, minThreads: 1, queue: 20 })),
  });
  assert.deepEqual(causesOf(run), ['thread-pool-starvation']);
  assert.ok(run.diagnoses[0].threadsNeeded >= 24 && run.diagnoses[0].threadsNeeded <= 30);
  assert.deepEqual(codesOf(run), ['closed-model']);
});

test('the same queue with a full CPU is CPU saturation', () => {
  assert.deepEqual(causesOf(runOf(samples, { readings: serverOf(queued, 1.9) })), ['cpu-saturation']);
});

test('a server is also out of CPU when the load generator has the rest of the machine', () => {
  const run = runOf(samples, { readings: serverOf(queued, 1.3), facts: { cpu: machineOf(0.65, 1.98) } });
  assert.deepEqual([causesOf(run), codesOf(run)], [['cpu-saturation'], ['shared-cores']]);
});

test('level throughput with no queue and an idle CPU is a limit elsewhere, of the right size', () => {
  const readings = serverOf(() => ({}));
  assert.equal(runOf(samples, { readings }).diagnoses[0].headline, 'A fixed concurrency limit of about 20');
  assert.equal(
    runOf(closedQueue(), { ...closed, readings }).diagnoses[0].headline,
    'A fixed concurrency limit of about 10',
  );
});

test('a limit is found when all users start at once, so that even the first second waits', () => {
  const serve = queueOf(5, 100);
  const crowd = Array.from({ length: 30 }, () => serve(0));
  for (let next = 0; crowd.length < 500; next++) crowd.push(serve(crowd[next].at + crowd[next].ms));
  const { diagnoses } = runOf(crowd, { ...closed, readings: serverOf(() => ({})) });
  assert.equal(diagnoses[0].headline, 'A fixed concurrency limit of at most 5');
});

test('a limit is found in a short run whose first requests are cold', () => {
  const serve = queueOf(7, 200);
  const cold = steady(60, 4, (_, index) => {
    const at = (index * 1000) / 60;
    const served = serve(Math.max(at, 400));
    return { ms: served.at + served.ms - at };
  });
  assert.deepEqual(causesOf(runOf(cold, { readings: serverOf(() => ({})) })), ['concurrency-limit']);
});

test('a limit is found when service times vary', () => {
  const random = seeded(3);
  const freeAt = Array(10).fill(0);
  const varied = [];
  for (let at = 0; at < 40_000; at += at >= 10_000 && at < 20_000 ? 1000 / 150 : 20) {
    const slot = freeAt.indexOf(Math.min(...freeAt));
    freeAt[slot] = Math.max(at, freeAt[slot]) - 100 * Math.log(random());
    varied.push({ at, ms: Math.floor(freeAt[slot] - at) });
  }
  const [{ headline, evidence }] = runOf(varied, { readings: serverOf(() => ({})) }).diagnoses;
  assert.match(headline, /^A fixed concurrency limit of about (9|10|11)$/);
  assert.match(evidence[0], /against [3-9]\d(\.\d)? ms at best/);
});

test('CPU given only as a percentage counts', () => {
  const full = runOf(samples, { readings: everySecond(40, (second) => ({ ...queued(second), cpuPercent: 98 })) });
  assert.deepEqual([causesOf(full), full.server.peakCpuPercent], [['cpu-saturation'], 98]);
  assert.deepEqual(codesOf(runOf(samples, { readings: everySecond(40, () => ({ cpuPercent: 10 })) })), []);
});

test('a cause needs readings from the time of the delay, and keeps its caveat on the first screen', () => {
  assert.deepEqual(causesOf(runOf(samples, { readings: serverOf(() => ({})).slice(0, 9) })), ['queueing']);
  const report = reportOf({ api: [runOf(samples, { readings: everySecond(40, queued) })] });
  assert.match(readFirstScreen(report), /Why: Thread-pool starvation, unless the CPU was full/);
});

test('a dependency that only turns slow is no concurrency limit', () => {
  const slowing = steady(100, 30, (second) => ({ ms: second < 10 ? 100 : 900 }));
  assert.deepEqual(causesOf(runOf(slowing, { readings: serverOf(() => ({})) })), ['queueing']);
});

test('a server that other programs keep from the CPU is not starved of threads', () => {
  const run = runOf(samples, {
    readings: serverOf((second) => ({ ...queued(second), processors: 1 }), 0.45),
    facts: { cpu: machineOf(0.1, 2) },
  });
  assert.deepEqual(
    run.diagnoses.map(({ headline }) => headline),
    ['CPU saturation, on cores shared with other programs'],
  );
  assert.deepEqual(codesOf(run), ['busy-machine']);
});

test('a rise in latency is seen under a light load too', () => {
  assert.deepEqual(causesOf(runOf(steady(2, 60, (second) => ({ ms: second < 30 ? 100 : 2000 })))), ['queueing']);
});

test('without server figures no cause is named', () => {
  assert.deepEqual(causesOf(runOf(samples)), ['queueing']);
});

test('healthy runs get no diagnosis and no warning, however widely their latencies vary', () => {
  for (let seed = 1; seed <= 40; seed++) {
    const random = seeded(seed);
    const varied = steady([1, 6, 20, 100][seed % 4], 40, () => ({ ms: 200 * Math.exp(normal(random)) }));
    const run = runOf(varied, {
      readings: serverOf((second) => ({ queue: second % 7 === 0 ? 12 : 0 })),
      facts: { cpu: machineOf(0.3, 0.6) },
    });
    assert.deepEqual([causesOf(run), codesOf(run)], [['none'], []], `seed ${seed}`);
  }
});

test('a queue that a busy pool clears at once is not starvation', () => {
  const readings = serverOf((second) => ({ queue: 15, completedWorkItems: second * 8000 }));
  const busy = steady(200, 10, (_, index) => ({ ms: 20 + (index % 40) }));
  assert.deepEqual(causesOf(runOf(busy, { readings })), ['none']);
});

test('a full machine is blamed on whoever filled it', () => {
  const warningsWith = (generatorCores, serverCores) =>
    codesOf(
      runOf(
        steady(10, 10, () => ({ ms: 5 })),
        { readings: serverOf(() => ({}), serverCores), facts: { cpu: machineOf(generatorCores, 1.95) } },
      ),
    );
  assert.deepEqual(warningsWith(1.3, 0.6), ['generator-saturated']);
  assert.deepEqual(warningsWith(0.6, 1.3), ['shared-cores']);
  assert.deepEqual(warningsWith(0.2, 0.2), ['busy-machine']);
});

test('CPU that the host of a virtual machine withholds is named, and not blamed on other programs', () => {
  const runWith = (stolenAt) => {
    const cpu = everySecond(40, (second) => ({
      generatorCores: 0.2,
      machineCores: 0.5 + stolenAt(second),
      stolenCores: stolenAt(second),
    }));
    return runOf(
      steady(10, 30, () => ({ ms: 5 })),
      { readings: serverOf(() => ({}), 0.2), facts: { cpu } },
    );
  };
  assert.deepEqual(codesOf(runWith(() => 0.1)), []);
  assert.deepEqual(codesOf(runWith((second) => (second === 5 ? 1.4 : 0))), []);
  assert.deepEqual(codesOf(runWith(() => 0.3)), ['cpu-stolen']);
  const robbed = runWith(() => 1.4);
  assert.deepEqual(codesOf(robbed), ['cpu-stolen']);
  assert.match(robbed.warnings[0].message, /withheld 70% of its CPU/);
  const levelOf = (run) => reportOf({ api: [run] }).validity.level;
  assert.deepEqual([levelOf(runWith(() => 0.3)), levelOf(robbed)], ['caution', 'unreliable']);
});

test('load that was dropped, interrupted or never sent is warned of', () => {
  for (const options of [
    { dropped: bySecond([7]) },
    { facts: { interrupted: 7 } },
    { facts: { load: { planned: 120 } } },
  ]) {
    assert.deepEqual(codesOf(flatRun(100, options)), ['load-not-delivered']);
  }
  // An iteration may send several requests, and a schedule may round one away.
  for (const planned of [25, 101]) assert.deepEqual(codesOf(flatRun(100, { facts: { load: { planned } } })), []);
});

test('failures recorded as 0 ms are warned of', () => {
  assert.deepEqual(
    codesOf(
      runOf([
        { at: 0, ms: 0 },
        { at: 1, ms: 0, error: 'refused' },
      ]),
    ),
    ['zero-ms-failures'],
  );
});

test('a bare file shows a closed model by steady users who send less', () => {
  const slowing = [
    ...steady(100, 10, () => ({ ms: 100 })),
    ...steady(10, 10, (_, index) => ({ at: 10_000 + index * 100, ms: 1000 })),
  ];
  assert.deepEqual(codesOf(runOf(slowing, { users: bySecond(Array(21).fill(10)) })), ['closed-model']);
});

test("any runtime's pool is diagnosed by its roles, whatever its series are called", () => {
  const gauge = (name, role, valueAt) => {
    const points = everySecond(40, (second) => ({ value: valueAt(second) }));
    return { name, role, unit: '', kind: 'gauge', points };
  };
  const series = [gauge('Executor', 'workers', () => 20), gauge('Backlog', 'queue', (second) => queued(second).queue)];
  const { server, diagnoses } = runOf(samples, { server: { series, processors: null, warnings: [] } });
  const [{ cause, unless, threadsNeeded }] = diagnoses;
  assert.deepEqual([cause, unless, threadsNeeded], ['thread-pool-starvation', 'cpu-saturation', 30]);
  assert.deepEqual([server.series.map(({ name }) => name), server.peakThreads], [['Executor', 'Backlog'], 20]);
});
