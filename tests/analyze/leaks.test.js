// What counts as a leak of memory or connections, and what the gate makes of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findHeapAtRest, findHeapGrowth } from '../../dist/analyze/measure/live-heap.js';
import { readFirstScreen, reportOf } from './builders.js';
import { heap, leakingPool, shop } from './work-builders.js';
import { compared, results, outcome, kinds, LEAKING } from './work-reports.js';

test('a budget on memory excuses a heap that grew as fast before, and no other leak', () => {
  const filling = { liveHeap: LEAKING };
  const check = (tree, budgets) => results(compared(tree, budgets, shop(filling)))['no leak'];
  assert.match(check(filling, []).message, /in main too\. If it is a cache .* 'memory<\+20%'/);
  assert.equal(outcome(compared(filling, ['memory<+20%'], shop(filling))), 'met');
  for (const worse of [{ liveHeap: heap([36, 72, 108, 144, 180, 190]) }, { ...filling, pools: [leakingPool(12)] }])
    assert.equal(check(worse, ['memory<+20%']).outcome, 'missed');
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
