import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseBudget } from '../../dist/model/budget.js';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { InputError } from '../../dist/errors.js';
import { bySecond, codesOf, flatRun, reportOf, runOf, steady } from './builders.js';

const gateOf = (runs, budgets, options) => judgeGate(reportOf({ api: runs }, { budgets, ...options }), []).outcome;

test('budgets are read as people write them', () => {
  const forms = {
    'p95<500ms': ['p95', null, '<', 500, 'ms', false],
    ' P(99) <= 1.1 s ': ['p99', null, '<=', 1100, 'ms', false],
    'error rate<.5%': ['error-rate', null, '<', 0.5, '%', false],
    'success-rate>99.9%': ['success-rate', null, '>', 99.9, '%', false],
    'dropped<1': ['dropped', null, '<', 1, 'count', false],
    'recovery<1500ms': ['recovery', null, '<', 1.5, 's', false],
    'throughput>=100/s': ['throughput', null, '>=', 100, '/s', false],
    'GET https://example.com:8443/a?b<c: p95<1s': ['p95', 'GET https://example.com:8443/a?b<c', '<', 1000, 'ms', false],
    'Вход:p95<+10%': ['p95', 'Вход', '<', 10, '%', true],
    'throughput>-5%': ['throughput', null, '>', -5, '%', true],
  };
  for (const [text, expected] of Object.entries(forms)) {
    const { metric, label, operator, limit, unit, relativeToBaseline } = parseBudget(text);
    assert.deepEqual([metric, label, operator, limit, unit, relativeToBaseline], expected, text);
  }
});

test('a budget that is unclear is refused, with its cause and the valid forms', () => {
  const causes = {
    p95: /cannot be read/,
    'p95<500': /in ms or s/,
    'p95<10%': /in ms or s/,
    'p95<1,5s': /comma/,
    'p97<1s': /names "p97"/,
    'constructor<1': /names "constructor"/,
    'p95>500ms': /wrong way/,
    'error-rate<0.01': /in %/,
    'error-rate<0%': /never be met/,
    'success-rate>101%': /above 100%/,
    'p95<+10ms': /must be in %/,
    '*:recovery<5s': /needs one by name/,
    'Login:dropped<1': /whole run/,
  };
  for (const [text, cause] of Object.entries(causes)) {
    const isExplained = (error) =>
      error instanceof InputError && cause.test(error.message) && /Valid forms/.test(error.message);
    assert.throws(() => parseBudget(text), isExplained, text);
  }
});

test('a limit is judged exactly at its edge', () => {
  const runs = [flatRun(500, { failing: 7 })];
  assert.equal(gateOf(runs, ['error-rate<=7%', 'success-rate>=93%', 'p95<=500ms']), 'met');
  for (const budget of ['error-rate<7%', 'success-rate>93%']) assert.equal(gateOf(runs, [budget]), 'missed');
  assert.equal(gateOf([flatRun(500)], ['p95<500ms']), 'missed');
});

test('quick successes do not carry a failing run through a latency budget', () => {
  assert.equal(gateOf([flatRun(10, { failing: 4 })], ['p95<500ms']), 'met');
  assert.equal(gateOf([flatRun(10, { failing: 10 })], ['p95<500ms']), 'missed');
  assert.equal(gateOf([flatRun(10, { failing: 10 })], ['p95<500ms', 'error-rate<20%']), 'met');
  assert.equal(gateOf([flatRun(10, { failing: 60 })], ['p95<500ms', 'error-rate<70%']), 'met');
  assert.equal(gateOf([flatRun(10, { failing: 100 })], ['p95<500ms']), 'missed');
});

test('a run that was spared its load does not pass', () => {
  const runs = [flatRun(10, { dropped: bySecond([50]) })];
  assert.equal(gateOf(runs, ['p95<500ms']), 'unknown');
  assert.equal(gateOf(runs, ['p95<500ms', 'dropped<1']), 'missed');
  assert.equal(gateOf(runs, ['p95<500ms', 'dropped<60']), 'met');
});

test('every repeat has to meet the budget', () => {
  assert.equal(gateOf([flatRun(100), flatRun(600), flatRun(100)], ['p95<500ms']), 'missed');
});

test('what cannot be judged never passes', () => {
  const partial = flatRun(10, { facts: { status: 'partial' } });
  const cases = {
    'no budget': gateOf([flatRun(10)], []),
    'no request': gateOf([runOf([])], ['error-rate<1%']),
    'no run': gateOf([], ['error-rate<1%']),
    'a partial run': gateOf([partial], ['p95<1s']),
    'a partial repeat': gateOf([flatRun(10), partial], ['p95<1s']),
    'an unknown label': gateOf([flatRun(10)], ['Login:p95<1s']),
    'unrecorded drops': gateOf([flatRun(10)], ['dropped<1']),
    'recovery to nothing': gateOf([flatRun(10)], ['recovery<1s']),
    'no baseline': gateOf([flatRun(10)], ['p95<+10%']),
    'no such variant in the baseline': gateOf([flatRun(10)], [], {
      baseline: reportOf({ one: [flatRun(10)], other: [flatRun(10)] }),
    }),
    'a skipped variant': gateOf({ runs: [], skipped: 'No nginx.' }, ['p95<1s']),
    'an incomplete batch': gateOf([flatRun(10)], ['p95<1s'], {
      warnings: [{ code: 'batch-incomplete', message: 'Stopped.' }],
    }),
  };
  for (const [name, outcome] of Object.entries(cases)) assert.equal(outcome, 'unknown', name);
});

test('the gate judges the named variants, and names what it does not know', () => {
  const report = reportOf({ sync: [flatRun(900)], async: [flatRun(100)] }, { budgets: ['p95<500ms'] });
  assert.deepEqual(judgeGate(report, []), {
    outcome: 'missed',
    reasons: ['sync missed p95<500ms: p95 was 900 ms, against a limit of 500 ms.'],
  });
  assert.deepEqual(judgeGate(report, ['async']), { outcome: 'met', reasons: [] });
  assert.equal(judgeGate(report, ['async', 'asink']).outcome, 'unknown');
});

test('a label has its own latency and recovery', () => {
  const samples = steady(40, 20, (second, index) =>
    index % 2 ? { label: 'Login', ms: second >= 5 && second < 11 ? 900 : 100 } : { label: 'Home', ms: 10 },
  );
  const outcomeOf = (...budgets) =>
    reportOf({ api: [runOf(samples, { budgets })] }, { budgets }).variants[0].budgetResults[0].outcome;
  assert.deepEqual([outcomeOf('Home:p95<500ms'), outcomeOf('Login:p95<500ms')], ['met', 'missed']);
  assert.equal(outcomeOf('Login:recovery<=6s', 'Login:p95<500ms'), 'met');
  assert.equal(outcomeOf('Login:recovery<6s', 'Login:p95<500ms'), 'missed');
  assert.equal(outcomeOf('Home:recovery<1s', 'p95<500ms'), 'met');
  assert.equal(outcomeOf('recovery<1s', 'p95<500ms'), 'missed');
});

test('a baseline brings default limits, which a relative budget replaces', () => {
  const baseline = reportOf({ api: [flatRun(100)] });
  assert.equal(gateOf([flatRun(110)], [], { baseline }), 'met');
  assert.equal(gateOf([flatRun(125)], [], { baseline }), 'unknown');
  assert.equal(gateOf([flatRun(140)], [], { baseline }), 'missed');
  assert.equal(gateOf([flatRun(100, { failing: 2 })], [], { baseline }), 'missed');
  assert.equal(gateOf([flatRun(140)], ['p95<+50%'], { baseline }), 'met');
  assert.deepEqual(codesOf(reportOf({ api: [flatRun(100, { engine: 'jmeter' })] }, { baseline })), [
    'baseline-differs',
  ]);
});
