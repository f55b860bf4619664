// The ranking, the findings and the budgets read one comparison, so they never contradict each other.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { satisfies } from '../../dist/model/budget.js';
import { changeIn } from '../../dist/model/changes.js';
import { reportSchema } from '../../dist/model/report.js';
import { normal, reportOf, runOf, seeded, steady } from './builders.js';
import { CUSTOMER, heap, leakingPool, query, shop, usualCalls } from './work-builders.js';

const factors = fc.constantFrom(1, 1, 1, 1.15, 1.4, 2, 20, 0.7, 0.1);
const labels = fc.record({
  factor: factors,
  tail: fc.constantFrom(1, 1, 1, 10),
  failing: fc.constantFrom(0, 0, 0, 0, 0, 0.03, 0.4, 1),
  error: fc.constantFrom('HTTP 500', 'connection refused'),
  isGone: fc.nat(12).map((draw) => draw === 6),
});
const batches = fc.record({
  seed: fc.integer({ min: 1, max: 1e6 }),
  labels: fc.array(labels, { minLength: 1, maxLength: 4 }),
  ms: fc.constantFrom(0.4, 3, 80),
  engine: fc.constantFrom('k6', 'jmeter'),
  repeats: fc.integer({ min: 1, max: 4 }),
  runNoise: fc.constantFrom(0, 0.1, 0.4),
  failingBefore: fc.constantFrom(0, 0, 0.02),
  design: fc.constantFrom('baseline', 'files', 'together', 'in-turn', 'until decided'),
  budgets: fc.constantFrom([], [], ['p95<=+10%'], ['*:p95<=+25%'], ['*:p50<=+5%', 'L0:p99<+50%']),
});

function judged({ seed, labels, ms, engine, repeats, runNoise, failingBefore, design, budgets }) {
  const random = seeded(seed);
  const runsOf = (kinds) =>
    Array.from({ length: repeats }, (_, index) => {
      const level = runNoise * normal(random);
      const samples = steady(40, 4, (_, turn) => {
        const label = turn % kinds.length;
        const { factor, tail, failing, error, isGone } = kinds[label];
        const exact = ms * factor * (random() < 0.1 ? tail : 1) * Math.exp(level + 0.2 * normal(random));
        const own = { label: `L${isGone ? 0 : label}`, ms: engine === 'jmeter' ? Math.round(exact) : exact };
        return random() < failing ? { ...own, error } : own;
      });
      return runOf(samples, { engine, repeat: index + 1 });
    });
  const before = runsOf(labels.map(() => ({ factor: 1, tail: 1, failing: failingBefore, error: 'HTTP 500' })));
  const after = runsOf(labels);
  if (design === 'baseline') return reportOf({ after }, { budgets, baseline: reportOf({ before }) });
  const rounds = { files: undefined, 'until decided': { paired: 'together', most: 10 } };
  const against = { ref: 'before', commit: '' };
  return reportOf(
    { before, after },
    { budgets, against, rounds: design in rounds ? rounds[design] : { paired: design } },
  );
}

test('the verdict, the findings and the budgets never contradict each other', () => {
  const outcomes = { met: 0, missed: 0, unknown: 0 };
  const property = fc.property(batches, (batch) => {
    const report = reportSchema.parse(judged(batch));
    const { verdict, findings, budgets } = report;
    const { budget: outcome, budgetResults } = report.variants.at(-1);
    const [comparison] = report.baselineComparisons ?? report.comparisons;
    const subjects = [comparison, ...comparison.labels];
    const has = (...kinds) => findings.some(({ kind }) => kinds.includes(kind));
    const isWorse = subjects.some(({ changes }) => changes.some((change) => change.verdict === 'worse'));
    outcomes[outcome]++;

    for (const { kind, label, change } of findings.filter((finding) => finding.kind.startsWith('label-'))) {
      const { changes } = comparison.labels.find(({ name }) => name === label);
      const wanted = kind === 'label-faster' ? 'better' : 'worse';
      assert.ok(
        changes.some(({ metric, to, verdict }) => metric === change.metric && to === change.to && verdict === wanted),
      );
    }
    for (const { verdict, ratio, interval } of subjects
      .flatMap(({ changes }) => changes)
      .filter((one) => one.interval)) {
      assert.ok(interval[0] <= ratio && ratio <= interval[1]);
      if (verdict !== 'unclear') assert.ok(interval[0] > 1 || interval[1] < 1);
    }
    if (has('label-slower', 'label-faster', 'label-failing') || verdict.winner)
      assert.doesNotMatch(verdict.text, /no clear difference|cannot be ranked on one run/);
    if (verdict.winner)
      assert.notEqual(changeIn(comparison, 'p95').verdict, verdict.winner === 'after' ? 'worse' : 'better');
    for (const { message } of budgetResults) assert.doesNotMatch(message, /undefined|null|NaN|Infinity|\s\s|\.\./);
    if (outcome !== 'unknown') assert.ok(isSettled(report));

    if (budgets.length === 0) {
      if (has('label-slower', 'label-failing')) assert.equal(outcome, 'missed');
      if (outcome === 'missed') assert.ok(isWorse);
      if (has('label-gone', 'function-grew') || verdict.winner === 'before') assert.notEqual(outcome, 'met');
      if (outcome === 'met') assert.doesNotMatch(verdict.text, /^Yes|slower/);
    }
    budgets.forEach((budget, index) => {
      const covered = subjects.filter(({ name = null }) => name === budget.label || (name && budget.label === '*'));
      const over = covered
        .flatMap(({ changes }) => changes)
        .filter(({ metric, from, to }) => metric === budget.metric && to && !satisfies(budget, 100 * (to / from - 1)))
        .filter(({ from }) => from !== null);
      const { outcome, message } = budgetResults[index];
      if (over.length > 0) assert.notEqual(outcome, 'met');
      if (
        over.some((change) => change.verdict === 'worse' && change.counting !== 'worst') &&
        !/no usable/.test(message)
      )
        assert.equal(outcome, 'missed');
      if (outcome === 'missed' && !/failed|no answer/.test(message)) assert.ok(isWorse);
    });
  });
  fc.assert(property, { seed: 18, numRuns: 400 });
  assert.ok(
    Object.values(outcomes).every((count) => count >= 20),
    JSON.stringify(outcomes),
  );
});

const works = fc.record({
  ms: fc.constantFrom(10, 10, 30),
  bytes: fc.constantFrom(2000, 2000, 2100, 9000, null),
  failing: fc.constantFrom(0, 0, 0, 0.3),
  added: fc.constantFrom(0, 0, 0.3, 1, 50),
  isCounted: fc.constantFrom(true, true, true, false),
  unhooked: fc.constantFrom([], [], [], ['mongodb']),
  growthMb: fc.constantFrom(0, 0, 0, 0.1, 10),
  leaked: fc.constantFrom(0, 0, 0, 1, 20),
});

function working({ added, isCounted, growthMb, leaked, ...fields }) {
  const more = added > 0 ? [query('List orders', CUSTOMER, added, { repeats: Math.ceil(added) })] : [];
  const liveHeap = heap([0, 1, 2, 3, 4, 4.3].map((step) => 30 + step * growthMb));
  return shop({
    ...fields,
    calls: isCounted ? [...usualCalls, ...more] : null,
    liveHeap,
    pools: [leakingPool(leaked)],
  });
}

test('nor do they on queries, replies and leaks', () => {
  const outcomes = { met: 0, missed: 0, unknown: 0 };
  const budgets = fc.constantFrom([], [], ['*:queries<=+0'], ['*:bytes<+50%'], ['cpu<+20%']);
  const property = fc.property(works, works, budgets, fc.boolean(), (earlier, later, budgets, isBaseline) => {
    const [before, after] = [working(earlier), working(later)];
    const report = reportSchema.parse(
      isBaseline
        ? reportOf({ after }, { budgets, baseline: reportOf({ before }) })
        : reportOf({ before, after }, { budgets, against: { ref: 'before', commit: '' } }),
    );
    const { budget: outcome, budgetResults } = report.variants.at(-1);
    const resultFor = (name) => budgetResults.find(({ budget }) => budget === name)?.outcome;
    const found = (kind) => report.findings.find((one) => one.kind === kind && one.variant === 'after');
    const { text } = report.verdict;
    outcomes[outcome]++;

    for (const words of [text, ...budgetResults.map(({ message }) => message)])
      assert.doesNotMatch(words, /undefined|null|NaN|Infinity|\s\s|\.\./);
    if (found('label-slower') || found('label-failing')) assert.equal(outcome, 'missed');
    if (found('more-queries')?.call.repeated) assert.equal(outcome, 'missed');
    if (resultFor('no new repeated query') === 'missed') assert.ok(found('more-queries').call.repeated);
    if (found('more-queries') && budgets[0] === '*:queries<=+0') assert.equal(resultFor(budgets[0]), 'missed');
    if (found('more-queries')) assert.ok(later.added > earlier.added);
    if (resultFor('*:queries<=+0') === 'met')
      for (const side of [earlier, later])
        assert.ok(side.isCounted && side.unhooked.length === 0 && later.added <= earlier.added);
    if (resultFor('*:bytes<+50%')) assert.equal(resultFor('*:bytes<+50%') === 'missed', Boolean(found('larger-reply')));
    const leaks = later.isCounted && (later.growthMb >= 10 || later.leaked >= 20);
    assert.equal(resultFor('no leak') === 'missed', leaks);
    assert.equal(Boolean(found('memory-growth')), later.isCounted && later.growthMb === 10);
    if (outcome === 'missed') assert.doesNotMatch(text, /after (meets|and \w+ meet) the budget/);
    if (outcome === 'missed') assert.match(text, /slower|fail|quer|replies|memory|connections|misses/);
    if (outcome === 'met') assert.doesNotMatch(text, /slower/);
  });
  fc.assert(property, { seed: 19, numRuns: 200 });
  assert.ok(
    Object.values(outcomes).every((count) => count >= 10),
    JSON.stringify(outcomes),
  );
});
