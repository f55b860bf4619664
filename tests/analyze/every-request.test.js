// A budget holds for the successful requests and for all of them, and an unanswered one is slower than any limit.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeStep } from '../../dist/analyze/judge/capacity.js';
import { StopLimit } from '../../dist/analyze/live/stop.js';
import { withoutStaleRecovery, withRecovery } from '../../dist/analyze/judge/recovery.js';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { parseBudget } from '../../dist/model/budget.js';
import { checkReport } from '../../dist/store/report.js';
import { recordingOf, reportOf, runOf, steady } from './builders.js';

const refused = { ms: 0, error: 'connection refused' };
const slowError = { ms: 5000, error: 'HTTP 504' };
const quickError = { ms: 1, error: 'HTTP 503' };
const unclear = { ms: 1, error: 'failed' };

/** 1,000 requests of `ms` in 20 s, to two labels. Every `nth` is `bad` instead, and is of Pay. */
const samplesWith = (bad, nth = 50, ms = 100) =>
  steady(50, 20, (_, index) => ({ label: index % 2 ? 'Home' : 'Pay', ms, ...(index % nth === 0 && bad) }));
const runWith = (bad, nth, ms) => runOf(samplesWith(bad, nth, ms));
const healthy = (options) => runOf(samplesWith(null), options);

const resultsOf = (run, budgets, before) =>
  reportOf({ api: [run] }, { budgets, baseline: before ? reportOf({ api: [before] }) : null }).variants[0]
    .budgetResults;

function assertOutcomes(run, expected, before) {
  const outcomes = Object.keys(expected).map((budget) => [budget, resultsOf(run, [budget], before)[0].outcome]);
  assert.deepEqual(Object.fromEntries(outcomes), expected);
}

test('a request without an answer is slower than any limit, though it is recorded as 0 ms', () => {
  const run = runWith(refused);
  assertOutcomes(run, {
    ...{ 'p95<1s': 'met', 'p99<1000s': 'missed', 'max<1000s': 'missed', 'mean<1000s': 'missed' },
    ...{ 'Home:max<1s': 'met', 'Pay:p95<1s': 'met', 'Pay:p99<1s': 'missed', '*:p99<1s': 'missed' },
  });
  assert.equal(resultsOf(run, ['max<1s'])[0].message, 'max was over any limit: 20 of 1,000 requests got no answer.');
  assert.equal(resultsOf(run, ['max<1s', 'error-rate<50%'])[0].outcome, 'missed');
});

test('a failure with an answer counts by its time, and a quick one flatters nothing', () => {
  assertOutcomes(runWith(slowError), { 'p95<1s': 'met', 'p99<1s': 'missed', 'max<6s': 'met', '*:max<1s': 'missed' });
  assertOutcomes(runWith(quickError), { 'max<1s': 'met', 'mean<99ms': 'missed' });
  assert.match(resultsOf(runWith(slowError), ['max<1s'])[0].message, /5\.?0* s.*20 of 1,000 requests failed/);
});

test('a failure that may have had no answer leaves unknown what it could tip', () => {
  assertOutcomes(runWith(unclear), { 'p95<1s': 'met', 'p99<1s': 'unknown', 'Home:max<1s': 'met' });
});

test('a transaction is in doubt only if a request went unanswered', () => {
  const visit = { at: 0, ms: 300, label: 'Visit', kind: 'transaction' };
  const visits = [...Array(30).fill(visit), { ...visit, error: 'a sample in the transaction failed' }];
  assertOutcomes(runOf([...samplesWith(refused), ...visits]), { 'Visit:max<1s': 'unknown' });
  assertOutcomes(runOf([...samplesWith(quickError), ...visits]), { 'Visit:max<1s': 'met' });
});

test('an abandoned iteration is an unanswered request, of a label that is not known', () => {
  assertOutcomes(healthy({ facts: { interrupted: 20 } }), {
    ...{ 'p95<1s': 'met', 'p99<1s': 'missed', 'error-rate<1%': 'missed', 'success-rate>99%': 'missed' },
    ...{ 'error-rate<2%': 'met', 'Home:p95<1s': 'met', 'Home:p99<1s': 'unknown', '*:error-rate<3%': 'unknown' },
  });
});

test('what was only likely lost meets no budget that it could tip, and misses none', () => {
  const warned = (code) => healthy({ warnings: [{ code, message: '', count: 5 }] });
  assertOutcomes(warned('likely-resent'), { 'error-rate<1%': 'met', 'error-rate<0.5%': 'unknown', 'max<1s': 'met' });
  assertOutcomes(warned('likely-resent'), { 'error-rate<+0.1%': 'unknown' }, healthy());
  for (const code of ['work-abandoned', 'calls-unrecorded'])
    assertOutcomes(warned(code), { 'error-rate<0.1%': 'unknown', 'p99<1s': 'met', 'max<1s': 'unknown' });
});

test('a side whose slowest requests fail does not look faster', () => {
  const before = runWith({ ms: 900 });
  for (const bad of [refused, slowError])
    assertOutcomes(runWith(bad), { 'p99<+10%': 'missed', '*:p99<+10%': 'missed', 'p90<+10%': 'met' }, before);
  assertOutcomes(healthy({ facts: { interrupted: 20 } }), { 'error-rate<+1%': 'missed' }, before);
});

test("a baseline's failures excuse no slower successes, and mending them passes", () => {
  for (const before of [runWith(refused), runWith(slowError)]) {
    assertOutcomes(healthy(), { 'p99<+10%': 'met', '*:p99<+10%': 'met' }, before);
    assertOutcomes(runWith(null, 50, 300), { 'p99<+10%': 'missed', '*:p99<+10%': 'missed' }, before);
  }
  assertOutcomes(runWith(slowError), { 'p99<+10%': 'met', '*:p99<+10%': 'met' }, runWith(slowError));
});

const spell = (bad) =>
  steady(50, 20, (second, index) => (second >= 5 && second < 9 && index % 25 === 0 ? bad : { ms: 9 }));
const runUnder = (run, stored, budgets) => withRecovery(withoutStaleRecovery(run, stored, budgets), budgets);
const recoveryBudgets = ['recovery<2s', 'p99<1s'];

test('failures break the budget and delay the recovery, also in a stored report', () => {
  for (const bad of [refused, slowError]) {
    const { spike } = runOf(spell(bad), { budgets: recoveryBudgets });
    assert.deepEqual([spike.budgetBroke.atSeconds, spike.recoverySeconds], [5, 4]);
    const stored = JSON.parse(JSON.stringify(runOf(spell(bad))));
    assert.deepEqual(runUnder(stored, [], recoveryBudgets.map(parseBudget)).spike, spike);
  }
  assert.equal(runOf(spell(quickError), { budgets: recoveryBudgets }).spike.budgetBroke, null);
});

/** The run as a report.json has it that does not tell unanswered requests apart. */
function asOfEarlierRelease(run) {
  const newKeys = ['unanswered', 'abandoned', 'withUnansweredMs', 'doubt', 'withFailuresMs'];
  const text = JSON.stringify(reportOf({ api: [run] }), (key, value) => (newKeys.includes(key) ? undefined : value));
  return checkReport(JSON.parse(text)).variants[0].runs[0];
}

test('what an earlier report lacks does not pass', () => {
  assertOutcomes(asOfEarlierRelease(runWith(refused)), { 'p95<1s': 'met', 'p99<1s': 'unknown', '*:max<1s': 'unknown' });
  assertOutcomes(asOfEarlierRelease(runWith(slowError)), { 'max<1s': 'missed', 'max<6s': 'met' });
  const abandoned = asOfEarlierRelease(healthy({ facts: { interrupted: 20 } }));
  assertOutcomes(abandoned, { 'max<1s': 'unknown', 'error-rate<1%': 'unknown' });
  const budgets = recoveryBudgets.map(parseBudget);
  const underSame = (bad) => runUnder(asOfEarlierRelease(runOf(spell(bad))), budgets, budgets).spike.unjudged;
  assert.deepEqual([refused, slowError, quickError].map(underSame), [true, true, undefined]);
});

test('a step of a capacity search is missed by its unanswered requests', () => {
  const outcomeOf = (run) => judgeStep(run, [parseBudget('p99<1s')]).outcome;
  const runs = [runWith(quickError), runWith(refused), healthy({ facts: { interrupted: 20 } })];
  assert.deepEqual(runs.map(outcomeOf), ['met', 'missed', 'missed']);
});

test('stopUnless counts every request', () => {
  const breachOf = (bad) => {
    const limit = new StopLimit(parseBudget('p99<1s'));
    return limit.breachBy(recordingOf(samplesWith(bad)), 0, 5000);
  };
  assert.equal(breachOf(quickError), null);
  assert.match(breachOf(slowError), /^p99 of the last 1,000 requests was 5/);
  assert.match(breachOf(refused), /^20 of the last 1,000 requests got no answer/);
});

test("a script's own verdict fails the gate and a step, with or without a budget", () => {
  const run = healthy({ warnings: [{ code: 'script-verdict', message: 'Crossed.' }] });
  for (const budgets of [[], ['p95<1s']]) {
    assert.deepEqual(judgeGate(reportOf({ api: [run] }, { budgets }), []), {
      outcome: 'missed',
      reasons: ["api missed the script's own limits: Crossed."],
    });
  }
  assert.equal(judgeGate(reportOf({ api: [run], new: [healthy()] }, { budgets: ['p95<1s'] }), ['new']).outcome, 'met');
  assert.equal(judgeStep(run, []).outcome, 'missed');
});

test('a step without load leaves only a budget for each label unknown', () => {
  assertOutcomes(healthy({ unsentSteps: ['Refund'] }), {
    '*:p95<1s': 'unknown',
    '*:p95<9ms': 'missed',
    'p95<1s': 'met',
  });
  assert.equal(judgeStep(healthy({ unsentSteps: ['Refund'] }), [parseBudget('*:p95<1s')]).outcome, 'met');
  assertOutcomes(healthy({ unsentSteps: [] }), { '*:p95<1s': 'met' });
});
