import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reportSchema } from '../../dist/model/report.js';
import { bySecond, codesOf, flatRun, reportOf, runOf, steady } from './builders.js';

const runsOf = (...latencies) => latencies.map((ms) => flatRun(ms));
const verdictOf = (variants, options) => reportSchema.parse(reportOf(variants, options)).verdict;

test('one run each gives the ratio and says that it is one run', () => {
  const report = reportOf({ sync: runsOf(10_400), async: runsOf(104) }, { budgets: ['p95<500ms'] });
  const [{ baseline, variant, metric, ratio, interval, verdict, note, basis }] = report.comparisons;
  assert.deepEqual(
    [baseline, variant, metric, ratio, verdict, note],
    ['sync', 'async', 'p95', 0.01, 'single-run', null],
  );
  assert.deepEqual([basis, interval], [{ noise: 'assumed', runs: [1, 1] }, [0.007982, 0.01253]]);
  assert.deepEqual(report.verdict, {
    text: 'async holds up best, with p95 104 ms, and meets the budget. sync falls behind and misses the budget, with p95 10.4 s (100 times as high, on one run).',
    winner: 'async',
  });
});

test('variants within noise of each other are not ranked on one run', () => {
  const { text, winner } = verdictOf({ slow: runsOf(9000), a: runsOf(104), b: runsOf(105) });
  assert.equal(winner, null);
  assert.match(text, /^a \(p95 104 ms\) and b \(105 ms\) lead, and cannot be ranked on one run\. slow falls/);
  assert.equal(verdictOf({ a: runsOf(1), b: runsOf(2) }).winner, null);
});

test('repeats give an interval, and may leave it unclear', () => {
  const report = reportOf({ a: runsOf(100, 110, 90), b: runsOf(200, 220, 180), c: runsOf(95, 130, 100) });
  assert.deepEqual(
    report.comparisons.map(({ verdict }) => verdict),
    ['worse', 'unclear'],
  );
  assert.match(report.verdict.text, /show no clear difference over 3 runs.*95% interval 1\.6\d to 2\.4\d/);
  assert.deepEqual([report.variants[1].overview.primary, report.variants[1].overview.typicalRun], [200, 0]);
});

test('a variant that is quick because it fails never wins', () => {
  for (const repeats of [1, 3]) {
    const runs = (ms, failing) => Array.from({ length: repeats }, (_, index) => flatRun(ms + index, { failing }));
    for (const [failing, winner] of [
      [2, null],
      [30, 'sound'],
      [100, 'sound'],
    ]) {
      const report = reportOf({ sound: runs(400, 0), failing: runs(5, failing) });
      assert.equal(report.verdict.winner, winner);
      assert.match(report.verdict.text, /failed (\d+% of its requests|every request)/);
      assert.notEqual(report.comparisons[0].verdict, 'better');
    }
  }
});

test('a variant that is quick because it was sent less never wins', () => {
  const light = reportOf({ heavy: runsOf(400), light: [runOf(steady(5, 20, () => ({ ms: 50 })))] });
  assert.deepEqual([light.verdict.winner, codesOf(light), light.validity.level], [null, ['unequal-load'], 'caution']);
  assert.match(light.verdict.text, /cannot be ranked.*light was sent less load/);
  assert.notEqual(
    verdictOf({ heavy: runsOf(400), spared: [flatRun(50, { dropped: bySecond([80]) })] }).winner,
    'spared',
  );
});

test('an unfinished run is no observation, and its variant does not win', () => {
  const partial = flatRun(1, { facts: { status: 'partial', problem: 'The server exited.' } });
  const mixed = reportOf({ slow: runsOf(400), crashing: [flatRun(50), partial] });
  assert.deepEqual([mixed.verdict.winner, mixed.validity.level], [null, 'unreliable']);
  assert.deepEqual([mixed.comparisons[0].ratio, mixed.variants[1].overview.primaryByRun], [0.125, [50, null]]);
  assert.match(
    verdictOf({ slow: runsOf(400), crashing: [partial] }).text,
    /^slow had .*\. crashing has no complete run\.$/,
  );
  assert.equal(verdictOf({ crashing: [partial] }).text, 'No run completed, so there is no verdict. The server exited.');
});

test('a lone variant is described and not crowned', () => {
  assert.deepEqual(verdictOf({ api: [flatRun(900, { failing: 2 })] }, { budgets: ['p95<500ms'] }), {
    text: 'api misses p95<500ms. api had p95 900 ms and 2% failures, over 100 requests.',
    winner: null,
  });
});

test('names with commas stay apart, and variants that did not run are named', () => {
  const { text } = verdictOf({
    'Delay, 16': runsOf(104),
    'Delay, 64': runsOf(105),
    nginx: { runs: [], skipped: 'No nginx.' },
  });
  assert.match(
    text,
    /^"Delay, 16" \(p95 104 ms\) and "Delay, 64" \(105 ms\) cannot be ranked.*\. nginx did not run\.$/,
  );
});

test('a tie does not hide failures', () => {
  const { text } = verdictOf({ a: runsOf(100, 101), b: [flatRun(100), flatRun(101, { failing: 40 })] });
  assert.match(text, /fails 20% of its requests in b.*b failed 20% of its requests/);
});

test('a handful of requests is too few to trust', () => {
  assert.match(reportOf({ api: [runOf(steady(5, 1, () => ({ ms: 10 })))] }).validity.text, /too few requests/i);
});

test('the chosen metric decides, in its own direction', () => {
  const variants = { few: [runOf(steady(10, 2, () => ({ ms: 10 })))], many: runsOf(10) };
  assert.equal(verdictOf(variants, { metric: 'throughput' }).winner, 'many');
  assert.throws(() => reportOf(variants, { metric: 'p42' }), /mean, p50/);
});

function sweepOf(latenciesByGroup, options) {
  const variants = Object.entries(latenciesByGroup).flatMap(([group, latencies]) =>
    latencies.map((ms, index) => {
      const users = [10, 30, 60][index];
      const runs = [flatRun(ms, { facts: { load: { description: `${users} users` } } })];
      return [`${group} ${users}`, { group, settings: { users }, runs }];
    }),
  );
  return reportOf(Object.fromEntries(variants), { sweptSetting: 'users', ...options });
}

test('a sweep compares at each value and says where the groups part', () => {
  const report = sweepOf({ sync: [1010, 3000, 9000], async: [1000, 1000, 1000] });
  assert.deepEqual(
    report.comparisons.map(({ baseline, variant }) => `${baseline}/${variant}`),
    ['sync 10/async 10', 'sync 30/async 30', 'sync 60/async 60'],
  );
  assert.match(
    report.verdict.text,
    /^sync falls behind at 30 and 60 users\. There is no clear difference at 10 users,/,
  );
  assert.deepEqual([report.verdict.winner, codesOf(report)], ['async', []]);
  const within = (budget) =>
    sweepOf({ sync: [100, 300, 900], async: [100, 100, 100] }, { budgets: [budget] }).verdict.text;
  assert.match(
    within('p95<200ms'),
    /^sync falls behind and misses the budget at 30 and 60 users\..* 900 ms in sync\.$/,
  );
  assert.match(within('p95<500ms'), /^sync falls behind at 30 and 60 users\..*sync 60 missed the budget/);
});

test('groups that cross, or never part, have no winner', () => {
  assert.equal(sweepOf({ a: [100, 200, 900], b: [300, 200, 300] }).verdict.winner, null);
  assert.match(
    sweepOf({ a: [100, 200], b: [101, 201] }).verdict.text,
    /^There is no clear difference at 10 and 30 users/,
  );
});

test('a sweep of one group gives its trend', () => {
  const { text } = sweepOf({ api: [100, 200, 900] }, { budgets: ['p95<500ms'] }).verdict;
  assert.match(text, /The budget is met at 10 and 30 users\. The budget is missed at 60 users\.$/);
});

test('runs that differ in load, engine or machine make the comparison unreliable', () => {
  const machine = { system: 'linux', cpu: 'other', cores: 8, memoryGb: 4 };
  const other = flatRun(100, { engine: 'jmeter', facts: { machine, load: { description: 'other' } } });
  const report = reportOf({ a: [flatRun(100, { facts: {} })], b: [other] });
  assert.deepEqual(codesOf(report), ['different-engine', 'different-machine', 'different-load']);
  assert.equal(report.validity.level, 'unreliable');
  assert.equal(reportOf({ a: runsOf(100), b: runsOf(900) }).validity.level, 'ok');
});
