import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyzeRun } from '../../dist/analyze/run.js';
import { blameInWords } from '../../dist/model/culprit-words.js';
import { figuresOf } from '../../dist/read/server/probe.js';
import { epochMs, everySecond, factsOf, recordingOf, readFirstScreen, reportOf, steady } from './builders.js';

const library = (name) => ({ function: name, file: null, line: null, own: false });
const own = (name, line) => ({ function: name, file: 'Orders.cs', line, own: true });
const stack = (activity, frames, route = null) => ({ activity, frames: [library('Server.run'), ...frames], route });
const asleep = stack('sleep', [own('Orders.Get', 7), own('Orders.Load', 42), library('Thread.Sleep')]);

/** `threadsAt(second)` gives pairs of a stack and the threads in it. */
const windowsOf = (threadsAt) =>
  Array.from({ length: 10 }, (_, second) => ({
    fromMs: epochMs + second * 1000,
    toMs: epochMs + (second + 1) * 1000,
    threadMs: new Map(threadsAt(second).map(([each, threads]) => [each, threads * 1000])),
  }));

function runWith(samples, threadsAt, { reading = () => ({}), revealed, cpu = [] } = {}) {
  const readings = everySecond(11, (at) => ({
    runtime: 'dotnet',
    processors: 4,
    cpuSeconds: at / 10,
    queue: 0,
    ...reading(at),
  }));
  return analyzeRun({
    recording: recordingOf(samples),
    server: figuresOf(readings),
    stacks: threadsAt && { windows: windowsOf(threadsAt), revealed },
    facts: factsOf({ load: { model: 'closed' }, cpu }),
    repeat: 1,
  });
}

/** 40 requests a second on each of two labels. The very first of each waits for nothing. */
const twoLabels = (ordersMs, homeMs, firstMs = [ordersMs, homeMs]) =>
  steady(80, 10, (_, index) => ({
    label: ['GET /orders/7', 'GET /home'][index % 2],
    ms: firstMs[index] ?? [ordersMs, homeMs][index % 2],
  }));
const queuing = twoLabels(600, 500, [100, 2]);
const starved = { reading: () => ({ threads: 4, queue: 40 }) };
const causesOf = (run) => run.diagnoses.map(({ cause }) => cause);

test('the first screen names the top culprit, of the slower variant', () => {
  const run = runWith(queuing, () => [[asleep, 4]], starved);
  for (const variants of [{ api: [run] }, { quick: [runWith(twoLabels(5, 5))], slow: [run] }])
    assert.match(
      readFirstScreen(reportOf(variants)),
      /% of their time .*, or queued behind that\.\nWhere: Orders\.Load \(Orders\.cs:42\)/,
    );
});

test('the queue is charged to the line that holds the threads', () => {
  const run = runWith(queuing, () => [[asleep, 4]], starved);
  const [{ share, ...culprit }] = run.culprits;
  assert.deepEqual(culprit, {
    function: 'Orders.Load',
    file: 'Orders.cs',
    line: 42,
    call: 'Thread.Sleep',
    activity: 'sleep',
    labels: [],
  });
  assert.ok(share > 0.9 && run.requestTime.queued > 0.8, String(share));
  assert.match(
    `${blameInWords(run)} ${run.diagnoses[0].remedy}`,
    /Orders\.Load \(Orders\.cs:42\), asleep in Thread\.Sleep, or to the queue behind that\. Await an async form/,
  );
  assert.equal(
    run.stacks.samples.reduce((sum, [, , ms]) => sum + ms, 0),
    40_000,
  );
});

test('a label is named by its route, and not at all where nothing tells', () => {
  const alike = twoLabels(100, 100);
  const labelsWith = (route) => runWith(alike, () => [[{ ...asleep, route }, 6]]).culprits[0].labels;
  assert.deepEqual(
    [labelsWith('GET /orders/:id'), labelsWith('POST /orders/:id'), labelsWith(null)],
    [['GET /orders/7'], [], []],
  );
});

test('timing names no label, however well it fits', () => {
  assert.deepEqual(runWith(twoLabels(100, 2), () => [[asleep, 4]]).culprits[0].labels, []);
});

test('threads that wait for a lock or at a semaphore are not starved', () => {
  const waiting = (activity, call) => () => [
    [stack(activity, [own('Orders.Load', 41), library(call)]), 3],
    [asleep, 1],
  ];
  const locked = runWith(queuing, waiting('lock', 'Monitor.Enter'), starved);
  assert.deepEqual([causesOf(locked), locked.culprits.map(({ line }) => line)], [['lock-contention'], [41, 42]]);
  assert.deepEqual(causesOf(runWith(queuing, waiting('wait', 'Semaphore.acquire'), starved)), ['concurrency-limit']);
  assert.deepEqual(causesOf(runWith(queuing, waiting('wait', 'Future.get'), starved)), ['thread-pool-starvation']);
});

test('a queue is a limit where other threads use what it hands out, and otherwise a wait', () => {
  const taking = stack('wait', [own('Orders.Load', 41), library('ArrayBlockingQueue.take')]);
  const elsewhere = stack('sleep', [own('Users.Load', 50)]);
  const causesBeside = (other) =>
    causesOf(
      runWith(
        queuing,
        () => [
          [taking, 3],
          [other, 1],
        ],
        starved,
      ),
    );
  assert.deepEqual(
    [causesBeside(asleep), causesBeside(elsewhere)],
    [['concurrency-limit'], ['thread-pool-starvation']],
  );
});

test('with every core in use, a lock is a symptom, and the queue is charged to the line that computes', () => {
  const threads = () => [
    [stack('lock', [own('Orders.Load', 41), library('Task.Delay')]), 3],
    [stack('cpu', [own('Orders.Price', 9)]), 1],
  ];
  const run = runWith(queuing, threads, {
    reading: (at) => ({ processors: 1, cpuSeconds: at, threads: 4, queue: 40 }),
  });
  assert.deepEqual([causesOf(run), run.culprits.map(({ line }) => line)], [['cpu-saturation'], [9]]);
});

test('a pool whose threads compute is not starved, however little of a full machine it gets', () => {
  const cpu = everySecond(11, () => ({ generatorCores: 0.1, machineCores: 2 }));
  const causesWith = (each) => causesOf(runWith(queuing, () => [[each, 4]], { ...starved, cpu }));
  assert.deepEqual(causesWith(stack('cpu', [own('Orders.Price', 9)])), ['cpu-saturation']);
  assert.deepEqual(causesWith(asleep), ['thread-pool-starvation']);
});

test('without stacks, a lock shows in the readings', () => {
  const withReading = (figure) =>
    runWith(queuing, null, { reading: (at) => ({ threads: 4, busyThreads: 4, queue: 40, ...figure(at) }) });
  const timed = withReading((at) => ({ lockWaitSeconds: 3 * at }));
  assert.deepEqual(
    [causesOf(timed), timed.diagnoses[0].unless, timed.culprits],
    [['lock-contention'], null, undefined],
  );
  assert.equal(withReading((at) => ({ lockContentions: 40 * at })).diagnoses[0].unless, 'thread-pool-starvation');
});

test('one full thread is saturation only where one thread runs at a time, and a loop that is held without CPU is blocked', () => {
  const causesWith = (reading) => causesOf(runWith(queuing, null, { reading }));
  assert.deepEqual(
    causesWith((at) => ({ cpuSeconds: at, parallelism: 1 })),
    ['cpu-saturation'],
  );
  assert.ok(!causesWith((at) => ({ cpuSeconds: at })).includes('cpu-saturation'));
  assert.deepEqual(
    causesWith((at) => ({ parallelism: 1, loopBusySeconds: at, loopDelayMs: 8 })),
    ['event-loop-blocked'],
  );
  assert.equal(causesWith((at) => ({ cpuSeconds: at, parallelism: 1, gcPauseSeconds: at / 2 }))[0], 'memory-pressure');
});

test('a limit on one label of several is found, with its size, and no line is blamed for an await', () => {
  const limited = steady(240, 10, (_, index) => (index % 6 ? { ms: 2 } : { label: 'orders', ms: index ? 500 : 100 }));
  const { diagnoses, culprits } = runWith(limited, () => [[stack('cpu', [own('Orders.Get', 7)]), 0.1]]);
  assert.deepEqual([diagnoses[0].headline, culprits], ['A fixed concurrency limit of at most 4 on orders', []]);
  assert.match(diagnoses[0].evidence.at(-1), /awaited call/);
});

test('a slow line never stands under an all-clear', () => {
  const headlineOf = (ms, threads) => runWith(twoLabels(ms, 2), () => [[asleep, threads]]).diagnoses[0].headline;
  assert.deepEqual(
    [headlineOf(100, 4), headlineOf(10, 0.4)],
    ['The code is slow by itself', '83% of the request time goes to sleeping or blocking on a thread'],
  );
});

test('a slow line is named under a light load, but not a quick one, start-up or background work', () => {
  const culpritsOf = (samples, threadsAt) => runWith(samples, threadsAt).culprits.map(({ line }) => line);
  const computing = stack('cpu', [own('Orders.Tidy', 9)]);
  assert.deepEqual(
    culpritsOf(twoLabels(100, 2), () => [[asleep, 4]]),
    [42],
  );
  assert.deepEqual(
    culpritsOf(twoLabels(10, 2), () => [[asleep, 0.4]]),
    [],
  );
  assert.deepEqual(
    culpritsOf(twoLabels(100, 2), (at) => (at < 2 ? [[computing, 4]] : [])),
    [],
  );
  assert.deepEqual(
    culpritsOf(twoLabels(3, 2), () => [[computing, 1]]),
    [],
  );
});

test('a healthy service is not blamed for a heavy start, nor for what its framework computes beside a slow await', () => {
  const warming = stack('cpu', [own('Orders.Get', 7)]);
  assert.deepEqual(runWith(twoLabels(100, 2), (at) => [[warming, at < 3 ? 4 : 0.1]]).culprits, []);
  assert.deepEqual(runWith(twoLabels(100, 2), () => [[stack('cpu', [library('Logger.Log')]), 1.5]]).culprits, []);
});

test('a limit that is awaited blames no line that merely runs beside it', () => {
  const limited = steady(240, 10, (_, index) => (index % 6 ? { ms: 15 } : { label: 'orders', ms: index ? 300 : 100 }));
  const logging = stack('cpu', [library('Logger.Log')]);
  const run = runWith(limited, () => [[logging, 1.8]]);
  assert.deepEqual([causesOf(run), run.culprits], [['concurrency-limit'], []]);
});

test('the run without inlining names the line, and changes no figure', () => {
  const inlined = () => [[stack('sleep', [library('Thread.Sleep')]), 4]];
  const [hidden] = runWith(queuing, inlined, starved).culprits;
  const [found] = runWith(queuing, inlined, { ...starved, revealed: windowsOf(() => [[asleep, 1]]) }).culprits;
  assert.deepEqual([hidden.function, hidden.line, hidden.call], [null, null, 'Thread.Sleep']);
  assert.deepEqual([found.line, found.share], [42, hidden.share]);
});

const grownIn = (before, after) =>
  reportOf({ Before: [before], After: [after] })
    .findings.filter(({ kind }) => kind === 'function-grew')
    .map(({ headline }) => headline);
const pricing = (line, threads) => () => [
  [asleep, 2],
  [stack('cpu', [own('Orders.Get', 7), own('Orders.Price', line)]), threads],
];

test('the function that grew is named, wherever its lines have moved, and not for chance or in a variant no slower', () => {
  const before = runWith(twoLabels(60, 2), pricing(9, 0.4));
  assert.deepEqual(grownIn(before, runWith(twoLabels(100, 2), pricing(12, 2))), [
    'Orders.Price (Orders.cs:12) grew most in After: it holds a thread for 25 ms of the average request, against 5 ms in Before.',
  ]);
  assert.deepEqual(grownIn(before, runWith(twoLabels(100, 2), pricing(9, 0.6))), []);
  assert.deepEqual(grownIn(before, runWith(twoLabels(60, 2), pricing(9, 2))), []);
});

test('one slower label is reason enough to name a function, and work in the background has not grown for fewer requests', () => {
  const beside = (homeMs, threads) => runWith(twoLabels(900, homeMs), pricing(9, threads));
  assert.equal(grownIn(beside(10, 0.4), beside(50, 2)).length, 1);
  const tidying = (rate, ms) =>
    runWith(
      steady(rate, 10, () => ({ ms })),
      () => [[stack('cpu', [own('Orders.Tidy', 9)]), 1]],
    );
  assert.deepEqual(grownIn(tidying(400, 50), tidying(100, 200)), []);
});

test('a quick line is blamed once its run misses a budget, and a slow one is not while its run meets it', () => {
  const linesWith = (ms, budget) => {
    const run = runWith(twoLabels(ms, 2), () => [[asleep, ms / 25]]);
    return reportOf({ api: [run] }, { budgets: [budget] }).variants[0].runs[0].culprits.map(({ line }) => line);
  };
  assert.deepEqual([linesWith(20, 'p95<10ms'), linesWith(20, 'p95<50ms'), linesWith(100, 'p95<500ms')], [[42], [], []]);
});

test('while the CPU is full, a function has grown only if a request takes more CPU', () => {
  const saturated = (ms, name) =>
    runWith(twoLabels(ms, ms, [5, 5]), () => [[stack('cpu', [own(name, 9)]), 4]], {
      reading: (at) => ({ processors: 1, cpuSeconds: at, threads: 4, queue: 40 }),
    });
  const after = saturated(900, 'Orders.Renamed');
  assert.deepEqual([causesOf(after), grownIn(saturated(400, 'Orders.Price'), after)], [['cpu-saturation'], []]);
});
