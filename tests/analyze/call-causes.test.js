// Which part of a label's time is blamed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderTerminal } from '../../dist/render/terminal.js';
import { codesOf, readFirstScreen, reportOf } from './builders.js';
import {
  call,
  holder,
  EVENTS,
  HEALTHY,
  LABELS,
  waits,
  shop,
  library,
  stackAt,
  blameIn,
  compare,
  grownIn,
  slowPrice,
  slowEvents,
  loop,
  fullMachine,
} from './call-builders.js';

test("a label's parts add up to its mean, and a healthy service has no cause", () => {
  const healthy = shop();
  assert.deepEqual([blameIn(healthy), codesOf(healthy.runs[0])], [['none'], []]);
  for (const { time, latencyMs } of [healthy, shop(waits(200))].flatMap(({ runs }) => runs[0].labels)) {
    assert.ok(Math.abs(Object.values(time).reduce((a, b) => a + b) - latencyMs.all.mean) < 1e-4);
    assert.ok(Object.values(time).every((ms) => ms >= 0));
  }
  assert.equal(healthy.runs[0].labels.find(({ name }) => name === 'Report').time.query, 31);
});

test("computing whose label is unknown goes where the time is, and leaves another label's query whole", () => {
  const measuredMs = (label) => ({ Orders: 150, Events: 42, Price: 6, Report: 33 })[label];
  const threads = [[{ activity: 'cpu', frames: [library('render')] }, 2.8]];
  const reading = (at) => ({ processors: 8, parallelism: 8, cpuSeconds: 2.8 * at });
  const [{ labels }] = shop(slowEvents(40), { measuredMs, threads, reading }).runs;
  const [orders, events] = ['Orders', 'Events'].map((label) => labels.find(({ name }) => name === label).time);
  assert.ok(Math.abs(events.query - 40) < 1 && orders.computing > 120, JSON.stringify({ orders, events }));
});

test('a loop of queries, a slow query and a slow call each get their statement, line, label and remedy', () => {
  for (const [changes, cause] of [
    [loop, 'repeated-query'],
    [slowEvents(120), 'slow-query'],
    [slowPrice, 'slow-call'],
    [{ price: call('Price', 'http', 'GET rates/:id', 30, 1, 30) }, 'slow-call'],
  ]) {
    const [{ statement, line, label }] = Object.values(changes);
    const { diagnoses, culprits } = shop(changes).runs[0];
    const found = culprits.map((each) => [each.statement, each.line, each.labels]);
    assert.deepEqual([diagnoses.map((each) => each.cause), found], [[cause], [[statement, line, [label]]]]);
    assert.ok(diagnoses[0].remedy && diagnoses[0].evidence[0].includes(`shop.py:${line}`));
  }
});

test('a statement that a request sends from two lines is slow by their sum', () => {
  const twice = { ...slowEvents(40), again: call('Events', 'query', EVENTS, 22, 30) };
  assert.deepEqual([blameIn(shop(slowEvents(40))), blameIn(shop(twice))], [['none'], ['slow-query', 20]]);
});

test('a call is blamed for no more than the measured run leaves room for', () => {
  assert.deepEqual(blameIn(shop(slowEvents(120), { measuredMs: () => 5 })), ['none']);
  assert.deepEqual(blameIn(shop(waits(200), { pool: holder('Report', 40, 31), measuredMs: () => 35 })), ['none']);
});

test('the holder of a pool is blamed with its name and size, and never the line that waits', () => {
  const threads = [[stackAt('wait', 50, 'QueuePool._do_get'), 15]];
  const small = shop(waits(200), { pool: holder('Report', 40, 90, { busyShare: 0.3 }), threads });
  assert.deepEqual(blameIn(small), ['pool-exhausted', 40]);
  assert.match(readFirstScreen(reportOf({ small })), /Pool \(2 connections\).*\nWhere: .*shop\.py:40/);
  const leaking = shop(waits(2000), { pool: holder('Report', 40, 5000, { leaked: 2 }), threads });
  assert.deepEqual([blameIn(leaking), leaking.runs[0].diagnoses.length], [['connection-leak', 40], 1]);
  assert.doesNotMatch(leaking.runs[0].diagnoses[0].remedy, /raise|enlarge/i);
});

test("a pool that one slow query fills is that query's fault, as are the threads that it blocks", () => {
  assert.deepEqual(blameIn(shop({ ...waits(400), ...slowEvents(120) }, { pool: holder('Events', 19, 121) })), [
    'slow-query',
    20,
  ]);
  const starved = shop(slowEvents(120), {
    threads: [[stackAt('io', 20, 'cursor.execute'), 3.2]],
    reading: () => ({ threads: 3, queue: 40 }),
    measuredMs: (label, index) => (index < 4 ? 0 : 500) + ({ Events: 122, Report: 33 }[label] ?? 4),
  });
  assert.deepEqual(
    [blameIn(starved), starved.runs[0].diagnoses[1].cause],
    [['slow-query', 20], 'thread-pool-starvation'],
  );
});

test('between two variants the part that grew is the cause, however small, and what both have is not', () => {
  const report = compare(shop(slowPrice), shop({ ...slowPrice, ...slowEvents(15) }));
  assert.deepEqual(report.variants.map(blameIn), [['none'], ['slow-query', 20]]);
  const [{ label, headline }] = grownIn(report);
  assert.equal(label, 'Events');
  assert.match(
    headline,
    /FROM event WHERE order_id = \?, from at20 \(shop\.py:20\), grew most in after: .* 15 ms .* 1 ms/,
  );
  const again = reportOf({ api: shop(slowEvents(15)) }, { baseline: reportOf({ api: shop() }) });
  assert.deepEqual(blameIn(again.variants[0]), ['slow-query', 20]);
});

test('a pool that shrank is at fault, though its holder runs a query that was always slow', () => {
  const report = { report: call('Report', 'query', 'SELECT pg_sleep(?)', 41, 80) };
  const after = shop({ ...report, ...waits(300) }, { pool: holder('Report', 40, 81) });
  assert.deepEqual(
    compare(shop(report), after).variants.map((each) => blameIn(each).slice(0, 2)),
    [['none'], ['pool-exhausted', 40]],
  );
});

test('a variant that is no slower than the other is not blamed, unless it misses a budget', () => {
  const equal = (budgets) => compare(shop(slowPrice), shop(slowPrice), { budgets });
  assert.deepEqual(equal([]).variants.map(blameIn), [['none'], ['none']]);
  assert.doesNotMatch(equal([]).verdict.text, /shop\.py/);
  assert.deepEqual(blameIn(equal(['p95<100ms']).variants[1]), ['slow-call', 30]);
  assert.deepEqual(compare(shop(slowPrice), shop()).variants.map(blameIn), [['slow-call', 30], ['none']]);
});

test('a repeated query is blamed where it is new, even if no label is slower, and not where both sides have it', () => {
  const looping = (changes) => shop(changes, { measuredMs: () => 40 });
  assert.deepEqual(compare(looping({}), looping(loop)).variants.map(blameIn), [['none'], ['repeated-query', 12]]);
  assert.deepEqual(compare(looping(loop), looping(loop)).variants.map(blameIn), [['none'], ['none']]);
});

test('a statement that every label runs is named when it grew', () => {
  const login = (ms) =>
    Object.fromEntries(LABELS.map((label) => [label, call(label, 'query', 'SELECT * FROM users', 5, ms)]));
  assert.deepEqual(blameIn(compare(shop(login(1)), shop(login(20))).variants[1]), ['slow-query', 5]);
});

test('a larger reply is no slow query, and names the query that reads it', () => {
  const replying = (mean, changes) => {
    const variant = shop(changes);
    variant.runs[0].labels[0].replyBytes = { mean, deviation: 0, replies: 200 };
    return variant;
  };
  const notes = { orders: call('Orders', 'query', 'SELECT note FROM orders', 10, 9) };
  const { variants, verdict } = compare(replying(800, {}), replying(20_000, notes));
  assert.deepEqual([blameIn(variants[1]), variants[1].runs[0].diagnoses[0].headline], [['none', 10], 'A larger reply']);
  assert.equal(variants[1].runs[0].culprits[0].activity, 'reply');
  assert.doesNotMatch(verdict.text, /of the request time/);
});

test('where all calls are slower alike, none is blamed', () => {
  const slower = Object.entries(HEALTHY).map(([key, { label, kind, statement, line, medianMs }]) => [
    key,
    call(label, kind, statement, line, medianMs + 60),
  ]);
  const measuredMs = (label, index) => (index < 4 ? 0 : 60) + (label === 'Report' ? 33 : 4);
  assert.deepEqual(blameIn(shop(Object.fromEntries(slower), { cpu: fullMachine, measuredMs })), ['queueing']);
  const tripled = ['orders', 'events', 'price'].map((key) => [
    key,
    { ...HEALTHY[key], medianMs: 3 * HEALTHY[key].medianMs, msPerRequest: 3 * HEALTHY[key].medianMs },
  ]);
  assert.deepEqual(grownIn(compare(shop(), shop(Object.fromEntries(tripled)))), []);
});

test('a missed budget is blamed on the largest part of the label that missed it, however small', () => {
  const judged = (changes, budget, options) =>
    reportOf({ api: shop(changes, options) }, { budgets: [budget] }).variants[0];
  assert.deepEqual(blameIn(judged(slowEvents(40), 'p95<35ms')), ['slow-query', 20]);
  assert.deepEqual(blameIn(judged({ ...slowPrice, ...slowEvents(8) }, 'Events:p95<5ms')).slice(0, 2), [
    'slow-query',
    20,
  ]);
  // Rare stalls miss this one, and no part of the mean request explains them.
  const measuredMs = (label, index) => (index % 160 === 1 ? 400 : label === 'Report' ? 33 : 4);
  assert.deepEqual(blameIn(judged({}, 'Events:max<100ms', { measuredMs })), ['none']);
});

test('a run that meets its latency budget is told where its time goes, and is not blamed', () => {
  const [variant] = reportOf({ api: shop(slowPrice) }, { budgets: ['p95<1s'] }).variants;
  const [{ headline, evidence, remedy }] = variant.runs[0].diagnoses;
  assert.deepEqual(
    [blameIn(variant), headline, remedy],
    [['none'], '79% of the request time goes to one outgoing call', undefined],
  );
  assert.match(evidence[0], /^Price .* GET rates\/:id, from at30 \(shop\.py:30\)/);
});

test('a loop is charged with the work between its queries', () => {
  const shareWith = (more) => {
    const { diagnoses } = shop({ each: { ...loop.each, ...more } }).runs[0];
    return diagnoses[0].evidence[0].split(' of its')[0];
  };
  assert.deepEqual(
    [shareWith({}), shareWith({ loopMsPerRequest: 17 })],
    ['Orders spends 15 ms', 'Orders spends 17 ms'],
  );
});

test("a lock inside the runtime is not the user's", () => {
  const withCores = (cores) =>
    shop(
      {},
      {
        threads: [[stackAt('lock', 9, 'Task.Delay'), 20]],
        reading: (at) => ({ cpuSeconds: cores * at }),
        measuredMs: () => 300,
      },
    );
  assert.deepEqual(blameIn(withCores(1.4)), ['none']);
  assert.match(withCores(0.1).runs[0].diagnoses[0].remedy, /^The lock is inside Task\.Delay, and not in your code/);
});

test('a driver without a hook is named, and stacks without a frame of the user are warned of', () => {
  assert.match(shop({}, { unhooked: ['pymongo'] }).runs[0].warnings[0].message, /loaded pymongo, for which/);
  const nowhere = Object.entries(HEALTHY).map(([key, each]) => [
    key,
    { ...each, function: null, file: null, line: null },
  ]);
  assert.deepEqual(codesOf(shop(Object.fromEntries(nowhere)).runs[0]), ['no-own-frames']);
});

test('the terminal quotes the commonest exception that the other variant lacks', () => {
  const usual = (id) => ({ text: `KeyError: ${id}`, count: 90 });
  const timeout = { text: 'TimeoutError: QueuePool limit of size 5 overflow 10 reached', count: 67 };
  const report = compare(shop({}, { exceptions: [usual(7)] }), shop({}, { exceptions: [usual(8), timeout] }));
  const text = renderTerminal(report, { columns: 100 }).replace(/\s+/g, ' ');
  assert.ok(text.includes(`In after: The server's log has "${timeout.text}" 67 times.`), text);
  assert.doesNotMatch(text, /KeyError/);
});

test('the first screen says why a label is slower, and names the call and its line once', () => {
  const against = { ref: 'before', commit: '' };
  for (const [changes, opening, line] of [
    [loop, /^Orders is \S+ times slower, on one run\..*\nWhy: 31 queries a request, up from 1, of which 30 are /, 12],
    [slowEvents(40), /^Events is .*\nWhy: A slow query: SELECT .* takes 40 ms a request, up from 1 ms\./, 20],
    [slowPrice, /^Price is .*\nWhy: A slow outgoing call: GET .* takes 150 ms a request, up from 4 ms\./, 30],
  ]) {
    const report = compare(shop(), shop(changes), { against });
    const screen = readFirstScreen(report);
    assert.match(screen, opening);
    for (const fact of [`shop.py:${line})`, /slower/, /in one query|EXPLAIN|other service/])
      assert.equal(screen.split(fact).length, 2, screen);
  }
});

test('the reason is that of the label that got slower, or else names its own', () => {
  const against = { ref: 'before', commit: '' };
  const screenOf = (before, after) => readFirstScreen(compare(before, after, { against }));
  const orders = (ms) => ({ orders: call('Orders', 'query', 'SELECT * FROM orders', 10, ms) });
  const lasting = (times) => ({ measuredMs: (label) => times[label] ?? 40 });
  // In Orders, whose requests take far longer, a query grew by more and hardly shows.
  assert.match(
    screenOf(
      shop({}, lasting({ Orders: 900, Events: 3 })),
      shop({ ...orders(80), ...slowEvents(58) }, lasting({ Orders: 980, Events: 60 })),
    ),
    /^Events is .*\nWhy: A slow query: SELECT .* FROM event .*\nWhere: at20 /,
  );
  assert.match(
    screenOf(shop({}, lasting({ Orders: 2000 })), shop(orders(300), lasting({ Orders: 2300, Events: 140, Price: 80 }))),
    /^Events is .*\nWhy: A slow query: in Orders, SELECT . FROM orders/,
  );
});

test('a loop that both sides have is not blamed for a renamed column', () => {
  const renamed = { each: { ...loop.each, statement: 'SELECT * FROM customer WHERE number = ?' } };
  assert.deepEqual(compare(shop(loop), shop(renamed)).variants.map(blameIn), [['none'], ['none']]);
});

test('a failed comparison does not blame what is as slow on the other side', () => {
  const against = { ref: 'before', commit: '' };
  const { variants } = compare(shop(slowPrice), shop({ ...slowPrice, ...loop }), { against });
  assert.deepEqual([variants[1].budget, blameIn(variants[1])], ['missed', ['repeated-query', 12]]);
});
