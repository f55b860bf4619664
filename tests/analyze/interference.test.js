import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findInterference } from '../../dist/analyze/interference.js';

const counts = (p50, p95 = 2 * p50) => ({
  succeeded: 50,
  failed: 0,
  latencyMs: { succeeded: { p50, p95, mean: p50 } },
});

function run(repeat, { p10 = 8, p50 = 10, p95, rareMs = 10, successPerSecond = 100, generator } = {}) {
  const labels = [{ name: 'Pay', kind: 'request', ...counts(rareMs) }];
  return {
    repeat,
    summary: { ...counts(p50, p95), successPerSecond, noise: { p10Ms: p10 } },
    labels,
    checks: [],
    generator,
    machine: { cores: 2 },
  };
}

/** Each of the two lists has the ref's figures, a round each. */
function found(together, alone = [{}, {}], budgetResults = []) {
  const runsOf = (rounds) => rounds.map((figures, index) => run(index + 1, figures));
  const variants = ['main', 'Working tree'].map((name) => ({ name, runs: runsOf(together), budgetResults }));
  const budgets = [{ text: 'p95<15ms' }, { text: 'p95<+10%', relativeToBaseline: true }];
  return findInterference({ variants, budgets }, runsOf(alone));
}

const twice = (figures) => [figures, figures];

test('a ref that is slower beside the other side shows interference, in any label, its tail or its throughput', () => {
  assert.match(found(twice({ p50: 15 })), /main's p50 was 15 ms, and alone 10 ms/);
  assert.match(found(twice({ rareMs: 15 })), /p50 of "Pay"/);
  assert.match(found(twice({ p95: 200 })), /p95 was 200 ms/);
  assert.match(found(twice({ p50: 0.4, successPerSecond: 50 }), twice({ p50: 0.2 })), /answered 50\/s/);
});

test("a neighbour's spell neither fakes interference nor hides it", () => {
  assert.equal(found([{ p50: 25 }, {}]), undefined);
  assert.match(found(twice({ p50: 20 }), [{ p50: 25 }, {}]), /p50/);
});

test('beside busy neighbours, only the time in which the ref computes may double', () => {
  const busy = (serverCores, p50) => ({
    p50,
    successPerSecond: 20,
    generator: { machineCores: 1.8, generatorCores: 0.05, serverCores },
  });
  const alone = twice({ successPerSecond: 20 });
  assert.equal(found(twice(busy(0.2, 20)), alone), undefined);
  assert.match(found(twice({ ...busy(0.2, 20), p10: 16 }), alone), /p10/, 'they spare the quickest requests');
  assert.match(found(twice(busy(0.02, 20)), alone), /p50/);
  assert.match(found([busy(0.2, 20), { p50: 20, successPerSecond: 20 }], alone), /p50/, 'a quiet round has no excuse');
});

test('a full machine is interference only if the two sides filled it', () => {
  const full = (serverCores) => ({
    generator: { filledBy: 'other-programs', machineCores: 2, generatorCores: 0.1, serverCores },
  });
  assert.equal(found(twice(full(0.2))), undefined);
  assert.match(found(twice(full(0.8))), /filled the machine/);
});

test('an absolute budget is never missed on the strength of a round together', () => {
  const missed = (budget) => found(twice({}), twice({}), [{ budget, outcome: 'missed' }]);
  assert.match(missed('p95<15ms'), /missed p95<15ms/);
  assert.equal(missed('p95<+10%'), undefined);
});
