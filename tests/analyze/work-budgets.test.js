// Budgets on queries, bytes, CPU and memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { parseBudget } from '../../dist/model/budget.js';
import { query, shop, usualCalls } from './work-builders.js';
import { compared, alone, relative, outcome, kinds, plus, loop } from './work-reports.js';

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

test('a label that failed in the extra run has neither fewer queries nor a count within a budget', () => {
  const failed = { calls: usualCalls.slice(1), extra: { failing: [{ label: 'List orders', errorRate: 1 }] } };
  const verdictOn = (tree) =>
    compared(tree).comparisons[0].labels[0].changes.find(({ metric }) => metric === 'queries').verdict;
  assert.deepEqual([verdictOn({ calls: failed.calls }), verdictOn(failed)], ['better', 'contested']);
  assert.equal(relative('*:queries<=+0', failed).outcome, 'unknown');
  assert.equal(alone('List orders:queries<10', failed).outcome, 'unknown');
  assert.equal(alone('Get order:queries<10', failed).outcome, 'met');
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
