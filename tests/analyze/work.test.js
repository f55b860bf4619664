// Budgets, findings and the default gate on queries, bytes, CPU and memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { findHeapAtRest, findHeapGrowth } from '../../dist/analyze/measure/live-heap.js';
import { parseBudget } from '../../dist/model/budget.js';
import { failedRecording } from '../../dist/model/calls.js';
import { reportSchema } from '../../dist/model/report.js';
import { shortenStatement } from '../../dist/text/report/statements.js';
import { readFirstScreen, reportOf } from './builders.js';
import { CUSTOMER, heap, leakingPool, query, shop, usualCalls } from './work-builders.js';

const against = { ref: 'main', commit: '' };
const main = shop();
const compared = (tree, budgets = [], base = main) =>
  reportSchema.parse(reportOf({ main: base, tree: shop(tree) }, { against, budgets }));
const results = ({ variants }) => Object.fromEntries(variants.at(-1).budgetResults.map((one) => [one.budget, one]));
const alone = (budget, fields) => results(reportOf({ shop: shop(fields) }, { budgets: [budget] }))[budget];
const relative = (budget, tree, base) => results(compared(tree, [budget], base))[budget];
const outcome = (report) => judgeGate(report, []).outcome;
const kinds = ({ findings }) => findings.map(({ kind }) => kind);
const plus = (...calls) => ({ calls: [...usualCalls, ...calls] });
const loop = query('List orders', CUSTOMER, 50);
const LEAKING = heap([36, 54, 72, 90, 108, 113]);

test('a limit on work has its own units, as a figure or as a change', () => {
  const read = (text) =>
    (({ limit, unit, relativeToBaseline }) => [limit, unit, relativeToBaseline])(parseBudget(text));
  assert.deepEqual(read('List:queries<10'), [10, 'count', false]);
  assert.deepEqual(read('*:queries<=+0'), [0, 'count', true]);
  assert.deepEqual(read('*:bytes<+50%'), [50, '%', true]);
  assert.deepEqual(read('bytes<1.5KB'), [1500, 'B', false]);
  assert.deepEqual(read('cpu<+1ms'), [1, 'ms', true]);
  assert.deepEqual(read('memory<2GB'), [2048, 'MB', false]);
  assert.throws(() => parseBudget('cpu<80%'), /needs its limit in ms or s/);
  assert.throws(() => parseBudget('memory<512'), /needs its limit in MB or GB/);
  assert.throws(() => parseBudget('queries<10%'), /takes a plain count/);
  assert.throws(() => parseBudget('List:cpu<5ms'), /known only for the whole run/);
  assert.throws(() => parseBudget('queries>1'), /points the wrong way/);
  assert.throws(() => parseBudget('p95<+5ms'), /must be in %/);
});

test('an absolute budget on work is met or missed by its figure', () => {
  for (const [met, missed] of [
    ['List orders:queries<=2', 'List orders:queries<2'],
    ['queries<=1.5', 'queries<1.5'],
    ['*:queries<3', '*:queries<2'],
    ['*:bytes<=2kB', '*:bytes<2kB'],
    ['bytes<1.2kB', 'bytes<1.1kB'],
    ['cpu<2.2ms', 'cpu<1.8ms'],
    ['memory<=100MB', 'memory<100MB'],
  ])
    assert.deepEqual([alone(met).outcome, alone(missed).outcome], ['met', 'missed'], met);
  assert.equal(
    alone('List orders:queries<10', plus(loop)).message,
    'queries a request were 52, against a limit of 10.',
  );
});

test('work that was not measured never passes', () => {
  const cases = [
    ['queries', { calls: null }, /not counted/],
    ['queries', { unhooked: ['mongodb'] }, /mongodb has no hook/],
    ['queries', { problems: ['The file was cut.'] }, /file was cut/],
    ['queries', { calls: [], seconds: 0, labels: [], problems: ['It did not start.'] }, /did not start/],
    ['*:queries', { labels: [{ label: 'Get order', requests: 9, unfinished: 0, meanMs: 1 }] }, /saw no request/],
    ['*:bytes', { bytes: null }, /size of its successful replies/],
    ['cpu', { cpuMs: null }, /CPU was not recorded/],
  ];
  for (const [figure, fields, reason] of cases) {
    const judgements = [
      alone(`${figure}<9000${figure === 'cpu' ? 'ms' : ''}`, fields),
      relative(`${figure}<+50%`, fields),
      relative(`${figure}<+50%`, {}, shop(fields)),
    ];
    for (const { outcome, message } of judgements) {
      assert.equal(outcome, 'unknown', message);
      assert.match(message, reason);
    }
  }
  assert.equal(alone('*:queries<10', { ...plus(loop), unhooked: ['mongodb'] }).outcome, 'missed');
  const ofOneLabel = { labels: [{ label: 'Get order', requests: 9, unfinished: 0, meanMs: 1 }] };
  assert.match(alone('queries<10', ofOneLabel).message, /knew no request of "List orders"/);
  assert.equal(alone('*:queries<10', { failing: 0.5 }).outcome, 'unknown');
  assert.match(relative('*:bytes<+50%', { engine: 'locust' }).message, /count a reply in different ways/);
});

test('a service that has no client makes no query', () => {
  const plain = { calls: [], seconds: 0, labels: [], pools: [], liveHeap: [] };
  assert.equal(alone('*:queries<=0', plain).outcome, 'met');
  assert.equal(relative('*:queries<=+0', plain, shop(plain)).outcome, 'met');
  assert.equal(relative('*:queries<=+0', {}, shop(plain)).outcome, 'missed');
});

test('a relative budget on work reads the comparison', () => {
  const oneMore = plus(query('List orders', 'SELECT * FROM tax', 1));
  for (const [budget, within, over] of [
    ['*:queries<=+0', {}, oneMore],
    ['queries<=+0', {}, oneMore],
    ['List orders:queries<=+1', oneMore, plus(loop)],
    ['*:queries<=+50%', oneMore, plus(loop)],
    ['*:bytes<+50%', { bytes: 2800 }, { bytes: 3200 }],
    ['bytes<+1kB', { bytes: 3800 }, { bytes: 4200 }],
    ['cpu<+20%', { cpuMs: 2.2 }, { cpuMs: 3 }],
    ['memory<+50%', { memoryMb: 140 }, { memoryMb: 160 }],
  ])
    assert.deepEqual([relative(budget, within).outcome, relative(budget, over).outcome], ['met', 'missed'], budget);
});

test('a query that some requests skip differs by chance, and more rounds are not asked for', () => {
  const cached = (share) => plus(query('Get order', 'SELECT * FROM tax', share, { repeats: 1 }));
  const report = compared(cached(0.36), ['*:queries<=+0'], shop(cached(0.3)));
  assert.deepEqual([outcome(report), kinds(report), isSettled(report)], ['unknown', [], true]);
  assert.equal(relative('*:queries<=+0', cached(0.95), shop(cached(0.3))).outcome, 'missed');
});

test('the first screen names the repeated query, and the default gate fails on it', () => {
  const report = compared({ ms: 39, ...plus(loop) });
  assert.deepEqual(readFirstScreen(report).split('\n'), [
    'List orders is 3.9 times slower.',
    'Why: 52 queries a request, up from 2, of which 50 are SELECT … FROM customer WHERE id = ?',
    'Where: list_orders (shop/orders.py:45)',
    'Try: Load them in one query.',
  ]);
  assert.deepEqual(kinds(report), ['label-slower', 'more-queries']);
  const unfelt = compared(plus(loop));
  assert.match(
    readFirstScreen(unfelt),
    /^List orders makes 52 queries a request, up from 2\.\nWhy: 50 of its queries are/,
  );
  assert.equal(results(unfelt)['no new repeated query'].outcome, 'missed');
  const baseline = reportOf({ shop: main });
  assert.equal(outcome(reportOf({ shop: shop(plus(loop)) }, { baseline })), 'missed');
  assert.equal(outcome(reportOf({ shop: shop() }, { baseline })), 'met');
});

test('only a loop that is new fails the gate', () => {
  const looping = shop(plus(loop));
  const check = (tree, base) => results(compared(tree, [], base))['no new repeated query']?.outcome;
  assert.equal(check(plus(loop), looping), 'met');
  const wider = query('List orders', CUSTOMER.replace('email', 'email, customer.city'), 50, { line: 47 });
  assert.equal(check(plus(wider, query('List orders', 'SELECT * FROM tax', 1)), looping), 'met');
  assert.equal(check(plus(loop, query('List orders', 'SELECT * FROM item WHERE id = ?', 20)), looping), 'missed');
  assert.equal(check(plus(query('List orders', 'SELECT * FROM tax', 2))), 'met');
  const inNewLabel = { names: ['List orders', 'Get order', 'Export'], ...plus({ ...loop, label: 'Export' }) };
  assert.equal(check(inNewLabel), 'missed');
  assert.equal(outcome(compared(inNewLabel, ['*:queries<=+0'])), 'missed');
  assert.equal(check(inNewLabel, looping), 'met');
  assert.equal(check(plus(loop), shop({ calls: null })), 'unknown');
  assert.equal(check(plus(loop), shop({ calls: [], unhooked: ['asyncpg'] })), 'unknown');
  assert.equal(check({ calls: null }), undefined);
  assert.equal(check({ unhooked: ['mongodb'] }), undefined);
});

test('the default gate does not pass what the extra run could not count, and leaves out what had no probe', () => {
  for (const [fields, reason] of [
    [{ calls: [], seconds: 0, labels: [], problems: ['The probe saw no request.'] }, /saw no request.*--no-calls/],
    [{ extra: { failing: [{ label: 'Get order', errorRate: 0.4 }] } }, /40% of "Get order" failed/],
  ]) {
    const { outcome, reasons } = judgeGate(compared(fields), []);
    assert.deepEqual([outcome, reasons.length], ['unknown', 1]);
    assert.match(reasons[0], reason);
  }
  assert.equal(outcome(compared({ unhooked: ['mongodb'], ...plus(loop) })), 'missed');
  assert.equal(outcome(compared({ unhooked: ['Reactor Netty (WebClient)', '@grpc/grpc-js'] })), 'met');
  const unprobed = { ...compared({ calls: null }, [], shop({ calls: null })), command: 'loadlab run --against main' };
  assert.equal(outcome(unprobed), 'met');
  assert.match(judgeGate(unprobed, []).note, /Queries and leaks were not checked/);
});

test('what the extra run could count on neither side lets a change pass, and the pass says so', () => {
  const strays = (count) => ({ problems: [`Of the queries, ${count} belonged to no request.`] });
  const failing = (label) => ({ extra: { failing: [{ label, errorRate: 0.4 }] } });
  const mongo = { unhooked: ['mongodb'] };
  const blind = { calls: [], seconds: 0, labels: [], liveHeap: [], problems: ['The probe saw no request.'] };
  const ofOneLabel = { labels: [{ label: 'Get order', requests: 120, unfinished: 0, meanMs: 20 }] };
  const judge = (before, after) =>
    judgeGate({ ...compared(after, [], shop(before)), command: 'loadlab run --against main' }, []);
  for (const [before, after, words] of [
    [mongo, mongo, /Not every query was checked: mongodb has no hook/],
    [{}, mongo, /mongodb has no hook/],
    [strays(980), strays('1,020'), /1,020 belonged to no request/],
    [failing('Get order'), failing('Get order'), /40% of "Get order" failed/],
    [blind, blind, /Queries and leaks were not checked/],
    [ofOneLabel, ofOneLabel, /queries of "List orders" were not checked/],
  ]) {
    const { outcome, note } = judge(before, after);
    assert.equal(outcome, 'met', `${words}`);
    assert.match(note, words);
  }
  assert.equal(judge(failing('Get order'), failing('List orders')).outcome, 'unknown');
  for (const fault of [plus(loop), { liveHeap: LEAKING }])
    assert.equal(judge(mongo, { ...mongo, ...fault }).outcome, 'missed');
  const failed = { calls: [], ...failedRecording('It did not start.').extraRun };
  assert.equal(judge(failed, failed).outcome, 'unknown');
});

test('a budget on memory excuses a heap that grew as fast before, and no other leak', () => {
  const filling = { liveHeap: LEAKING };
  const check = (tree, budgets) => results(compared(tree, budgets, shop(filling)))['no leak'];
  assert.match(check(filling, []).message, /in main too\. If it is a cache .* 'memory<\+20%'/);
  assert.equal(outcome(compared(filling, ['memory<+20%'], shop(filling))), 'met');
  for (const worse of [{ liveHeap: heap([36, 72, 108, 144, 180, 190]) }, { ...filling, pools: [leakingPool(12)] }])
    assert.equal(check(worse, ['memory<+20%']).outcome, 'missed');
});

test('a label that failed in the extra run has neither fewer queries nor a count within a budget', () => {
  const failed = { calls: usualCalls.slice(1), extra: { failing: [{ label: 'List orders', errorRate: 1 }] } };
  const verdictOn = (tree) =>
    compared(tree).comparisons[0].labels[0].changes.find(({ metric }) => metric === 'queries').verdict;
  assert.deepEqual([verdictOn({ calls: failed.calls }), verdictOn(failed)], ['better', 'contested']);
  assert.equal(relative('*:queries<=+0', failed).outcome, 'unknown');
  assert.equal(alone('List orders:queries<10', failed).outcome, 'unknown');
  assert.equal(alone('Get order:queries<10', failed).outcome, 'met');
});

test('the gate fails on a leak of memory or connections, and says if the other side has one too', () => {
  for (const [fault, words] of [
    [{ liveHeap: LEAKING }, /live heap (went|grew) from 54 to 113 MB/],
    [
      { pools: [leakingPool(12)] },
      /^tree leaks connections\.[^(]*\nWhy: Get order never gave back .* from QueuePool.*\nWhere: .*orders.py:58/,
    ],
  ]) {
    const report = compared(fault);
    assert.equal(outcome(report), 'missed');
    assert.match(readFirstScreen(report), words);
    assert.equal(outcome(compared(fault, ['p95<+50%', 'memory<+50%'])), 'missed');
    assert.equal(outcome(compared(fault, [], shop({ calls: null }))), 'missed');
    const shared = results(compared(fault, [], shop(fault)))['no leak'];
    assert.deepEqual([shared.outcome, /leak of \w+ in main too/.test(shared.message)], ['missed', true]);
    assert.doesNotMatch(results(report)['no leak'].message, /too/);
    assert.equal(outcome(compared({}, [], shop(fault))), 'met');
  }
  assert.deepEqual(kinds(reportOf({ shop: shop({ liveHeap: LEAKING }) })), ['memory-growth']);
});

test('a heap that levels off, steps once, swings or holds a backlog is no leak', () => {
  const grows = (...course) => findHeapGrowth({ extraRun: { seconds: 8, liveHeap: heap(...course) } }) !== undefined;
  assert.ok(grows([20, 21, 22.1, 22.9, 24, 24.2]));
  // A JVM, as recorded with a leak of 24 kB a request and without.
  assert.ok(grows([28.65, 31.86, 35.06, 37.88, 39.68, 37.49]));
  assert.ok(!grows([11.44, 12.95, 14.44, 15.53, 15.51, 11.24]));
  // A step, on top of connections that keep being opened.
  assert.ok(!grows([20, 20.7, 27.4, 28.1, 28.8, 26.3]));
  assert.ok(!grows([20, 40, 48, 51, 52, 52.2]));
  assert.ok(!grows([20, 20, 20, 20.1, 45, 45]));
  assert.ok(!grows([20, 20.1, 45, 45, 45.1, 45.1]));
  assert.ok(!grows([20, 22, 31, 24, 38, 21]));
  assert.ok(!grows([20, 20.2, 20.4, 20.6, 20.8, 20.9]));
  assert.ok(!grows([20, 30, 40, 50, 60, 21], [50, 100, 150, 200, 250, 0]));
  assert.ok(!grows([20, 25, 30, 35, 40, 41], [50, 100, 150, 200, 250, 260]));
  // No collection came at rest.
  assert.ok(!grows([20, 40, 60, 80, 100]));
  // A healthy service on .NET, as recorded: the engine's connections grow, and are closed at the end.
  assert.ok(!grows([4.49, 5.14, 5.85, 6.55, 7.21, 7.22, 5.37]));
});

test('a heap that stops growing when the load is repeated is no leak', () => {
  const judge = (megabytes, fields) => {
    const heapAfterRepeat = findHeapAtRest({ extraRun: { seconds: 8, liveHeap: heap(megabytes), ...fields } });
    return outcome(compared({ liveHeap: LEAKING, heapAfterRepeat }));
  };
  const full = [120, 124, 124, 124, 124, 122];
  assert.equal(judge(full), 'met');
  assert.equal(judge([131, 149, 167, 185, 203, 208]), 'missed');
  assert.equal(judge(full, { failing: [{ label: 'Get order', errorRate: 1 }] }), 'missed');
  // No collection came at rest.
  assert.equal(judge(full.slice(0, -1)), 'missed');
});

test('a larger reply is a finding, which the default gate leaves to a budget', () => {
  const report = compared({ bytes: 200_000 });
  assert.match(report.verdict.text, /^List orders replies with 200 kB, up from 2 kB\./);
  assert.deepEqual([kinds(report), outcome(report)], [['larger-reply'], 'met']);
  assert.match(readFirstScreen(compared({ bytes: 200_000, ms: 20 })), /2 times slower.*\nWhy: A reply has 200 kB/);
  assert.deepEqual(kinds(compared({ bytes: 2300 })), []);
});

test('a relative budget replaces only the default check of what it limits', () => {
  for (const budget of ['*:queries<=+0', 'cpu<+20%', 'error-rate<+1%', 'Get order:p95<+500%'])
    assert.equal(outcome(compared({ ms: 30 }, [budget])), 'missed', budget);
  for (const budget of ['p95<+500%', '*:p50<+500%', 'List orders:p95<+500%'])
    assert.equal(outcome(compared({ ms: 30 }, [budget])), 'met', budget);
  assert.equal(outcome(compared({ failing: 0.04 }, ['p95<+50%'])), 'missed');
  assert.equal(outcome(compared({ failing: 0.04 }, ['error-rate<+10%'])), 'met');
  assert.equal(outcome(compared(plus(loop), ['p95<+50%'])), 'missed');
  assert.equal(outcome(compared(plus(loop), ['List orders:queries<=+50'])), 'met');
});

test('a label is masked in the calls as it is in the runs', () => {
  const names = ['/orders?token=hunter2-first', '/orders?token=hunter2-second'];
  const calls = [query(names[0], CUSTOMER, 50), query(names[1], 'UPDATE users SET password = ? WHERE id = ?', 1)];
  const report = reportOf({ shop: shop({ names, calls }) }, { budgets: [`${names[1]}:queries<=1`] });
  const [variant] = report.variants;
  assert.doesNotMatch(JSON.stringify(report), /hunter2/);
  assert.deepEqual(
    variant.calls.map(({ label, statement }) => [label, statement]),
    variant.labels.map(({ name }, index) => [name, calls[index].statement]),
  );
  assert.equal(variant.budget, 'met');
});

test('a long statement keeps its tables and its condition', () => {
  for (const [statement, short] of [
    [CUSTOMER, 'SELECT … FROM customer WHERE id = ?'],
    ['select c1_0.id,c1_0.name from customer c1_0 where c1_0.id=?', 'select … from customer where id=?'],
    [
      'SELECT "id", "name" FROM "customers" AS "Customer" WHERE "Customer"."id" = ?;',
      'SELECT … FROM customers WHERE id = ?',
    ],
    ['SELECT * FROM "orders" AS "orders" LIMIT ?', 'SELECT * FROM orders LIMIT ?'],
    ['SELECT a, (SELECT max(x) FROM b) FROM a WHERE k = ?', 'SELECT … FROM a WHERE k = ?'],
    ['SELECT count(*) FROM orders', 'SELECT count(*) FROM orders'],
    ['SELECT a.x, b.y FROM a JOIN b ON a.id = b.id', 'SELECT … FROM a JOIN b ON a.id = b.id'],
    [`INSERT INTO orders (${'column, '.repeat(20)}last) VALUES (?, ?)`, 'INSERT INTO orders (…) VALUES (…)'],
    [`UPDATE orders SET ${'column = ?, '.repeat(20)}last = ? WHERE id = ?`, 'UPDATE orders SET … WHERE id = ?'],
    ['GET rates.example.com/rates/:id', 'GET rates.example.com/rates/:id'],
    ['😀'.repeat(200), `${'😀'.repeat(99)}…`],
  ])
    assert.equal(shortenStatement(statement), short);
});

test('the default gate does not pass after an extra run that failed', () => {
  const report = compared({ calls: [], ...failedRecording('It did not start.').extraRun });
  assert.deepEqual([outcome(report), isSettled(report)], ['unknown', true]);
  assert.match(results(report)['no leak'].message, /did not start/);
});

test('a pass claims nothing of a label that the extra run did not know', () => {
  const rows = (...names) => names.map((label) => ({ label, requests: 120, unfinished: 0, meanMs: 20 }));
  const check = (labels, calls) => results(compared({ labels, calls }))['no new repeated query'];
  assert.equal(check(rows('Get order', null), [{ ...loop, label: null }]).outcome, 'unknown');
  assert.equal(check([], []).outcome, 'unknown');
  const { outcome, message } = check(rows('Get order'), usualCalls.slice(2));
  assert.deepEqual([outcome, message.includes('knew no request of "List orders"')], ['unknown', true]);
});

test('a loop that doubled is new, and reading on in a cursor is none', () => {
  const check = (tree, base) => results(compared(tree, [], base))['no new repeated query'].outcome;
  const looping = (count) => plus(query('List orders', CUSTOMER, count));
  assert.equal(check(looping(50), shop(looping(5))), 'missed');
  assert.equal(check(looping(25), shop(looping(20))), 'met');
  assert.equal(check(looping(5), shop(looping(50))), 'met');
  for (const statement of ['FETCH FORWARD ? FROM rows', 'SCAN'])
    assert.equal(check(plus(query('List orders', statement, 20))), 'met');
});

test('a pool that several lines empty together has a leak', () => {
  const pool = leakingPool(2);
  const holders = [1, 2, 3].map((line) => ({ ...pool.holders[0], label: `Label ${line}`, function: `f${line}` }));
  assert.equal(outcome(compared({ pools: [{ ...pool, size: 6, holders }] })), 'missed');
  assert.equal(outcome(compared({ pools: [pool] })), 'met');
});

test('a leak comes before the changes that may be its wake', () => {
  const { verdict } = compared({ names: ['Get order'], pools: [leakingPool(12)] });
  assert.match(verdict.text, /^tree leaks connections\. List orders is gone/);
});
