import assert from 'node:assert/strict';
import { test } from 'node:test';
import { criticalValue, estimate } from '../../dist/analyze/compare/estimate.js';
import { flatRun, normal, reportOf, seeded } from './builders.js';

const samplesOf = (values, variance) =>
  values.map((value, repeat) => ({ repeat, log: Math.log(value), variance: [variance, variance] }));
const intervalOf = (before, after, isPaired, variance = 0.07 ** 2) =>
  estimate(samplesOf(before, variance), samplesOf(after, variance), isPaired)
    .intervalAt(0.05)
    .map((end) => Number(end.toFixed(2)));

test("Student's critical values are the textbook's", () => {
  const values = [criticalValue(0.05, 1), criticalValue(0.05, 10), criticalValue(0.001, 5), criticalValue(0.05, 2.5)];
  assert.deepEqual(
    values.map((value) => value.toFixed(3)),
    ['12.706', '2.228', '6.869', '3.575'],
  );
});

test('one run each has the interval of the stated noise, and runs that agree exactly still have one', () => {
  // e^(2.228 × 0.07 × √2) is 1.247.
  assert.deepEqual(intervalOf([100], [100], false), [0.8, 1.25]);
  assert.deepEqual(intervalOf([100, 100], [100, 100], false), [0.87, 1.15]);
});

test('what slowed both sides of a round cancels', () => {
  const [before, after] = [
    [100, 200, 140, 70],
    [140, 280, 196, 98],
  ];
  assert.ok(intervalOf(before, after, true)[0] > 1.25);
  assert.ok(intervalOf(before, after, false)[0] < 1);
});

const template = flatRun(100);

/** The share of seeded batches for which `holds` is true. Each variant is `[typical p95, spread of its runs]`. */
function shareOfBatches(batches, repeats, variants, holds) {
  const random = seeded(2025);
  const runAround = (typicalMs, spread) => {
    const succeeded = { ...template.summary.latencyMs.succeeded, p95: typicalMs * Math.exp(spread * normal(random)) };
    return { ...template, summary: { ...template.summary, latencyMs: { succeeded } } };
  };
  let count = 0;
  for (let batch = 0; batch < batches; batch++) {
    const runs = variants.map((variant, index) => [
      `v${index}`,
      Array.from({ length: repeats }, () => runAround(...variant)),
    ]);
    if (holds(reportOf(Object.fromEntries(runs)))) count++;
  }
  return count / batches;
}

const usual = [100, 0.2];

const claimsDifference = ({ comparisons, verdict }) =>
  comparisons.some((comparison) => comparison.verdict !== 'unclear') ||
  !verdict.text.includes('no clear difference') ||
  /behind|worst/.test(verdict.text);

test('equal variants yield a difference about 5% of the time at most', (context) => {
  const designs = [
    { repeats: 3, variants: [usual, usual] },
    { repeats: 5, variants: [0.1, 0.4].map((spread) => [100, spread]) },
    { repeats: 5, variants: [usual, usual, usual, usual] },
  ];
  for (const { repeats, variants } of designs) {
    const share = shareOfBatches(1000, repeats, variants, claimsDifference);
    context.diagnostic(`${variants.length} variants, ${repeats} repeats: ${share}`);
    assert.ok(share <= 0.065, String(share));
  }
});

test('five repeats find a doubling at least 90% of the time when runs vary by 20%', (context) => {
  const variants = [usual, [200, 0.2], usual, usual];
  const share = shareOfBatches(400, 5, variants, ({ comparisons }) => comparisons[0].verdict === 'worse');
  context.diagnostic(String(share));
  assert.ok(share >= 0.9, String(share));
});

test('the interval holds the true ratio about 95% of the time', (context) => {
  const holdsTruth = ({ comparisons: [{ interval }] }) => interval[0] <= 1.5 && interval[1] >= 1.5;
  const share = shareOfBatches(
    1000,
    5,
    [
      [100, 0.2],
      [150, 0.3],
    ],
    holdsTruth,
  );
  context.diagnostic(String(share));
  assert.ok(share >= 0.93 && share <= 0.975, String(share));
});
