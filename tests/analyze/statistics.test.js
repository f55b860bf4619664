import assert from 'node:assert/strict';
import { test } from 'node:test';
import { holm, studentT, welchOnLogs } from '../../dist/analyze/compare/welch.js';
import { flatRun, normal, reportOf, seeded } from './builders.js';

test("Welch's test gives the textbook values", () => {
  // The logarithms differ by 3 with a standard error of √(2/3), on 4 degrees of freedom, where t is 2.776445.
  const { pValue, interval } = welchOnLogs([1, 2, 3].map(Math.exp), [4, 5, 6].map(Math.exp));
  assert.equal(pValue.toFixed(5), '0.02131');
  assert.deepEqual(
    interval.map((end) => Math.log(end).toFixed(4)),
    ['0.7330', '5.2670'],
  );
});

test('runs that agree to the millisecond do not give an interval of no width', () => {
  const { interval } = welchOnLogs([104, 104], [105, 105]);
  assert.ok(interval[0] < 1 && interval[1] > 1);
});

test("Holm's correction steps down and stops at the first refusal", () => {
  assert.deepEqual(holm([0.04, 0.01, null, 0.02]), [true, true, false, true]);
  assert.deepEqual(holm([0.04, 0.01, 0.03]), [false, true, false]);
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
    { repeats: 5, variants: [usual, usual] },
    { repeats: 3, variants: [0.1, 0.4].map((spread) => [100, spread]) },
    { repeats: 5, variants: [usual, usual, usual, usual] },
  ];
  for (const { repeats, variants } of designs) {
    const share = shareOfBatches(1000, repeats, variants, claimsDifference);
    context.diagnostic(`${variants.length} variants, ${repeats} repeats: ${share}`);
    assert.ok(share > 0.01 && share <= 0.065, String(share));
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

test("Student's t is exact for fractional degrees of freedom and far tails", () => {
  // From @stdlib/stats-base-dists-t 0.2.3: degrees of freedom, the 97.5% quantile, and the tails below -0.5, -3 and -30.
  const table = [
    [1, 12.7062047362, 0.35241638235, 0.10241638235, 0.0106064024055],
    [1.3, 7.50052932556, 0.344253908217, 0.0781722954405, 0.00416407387448],
    [2.5, 3.574654842, 0.328848959935, 0.0362880477745, 0.000145532354579],
    [3.7, 2.86752070719, 0.32266781666, 0.0220629428058, 0.00000742852062618],
    [7.77, 2.31793992989, 0.315462455395, 0.00882647945408, 1.2906161608e-9],
    [18.2, 2.0992683933, 0.311533256735, 0.00380865081964, 2.96992627737e-17],
    [198, 1.97201747784, 0.308815150106, 0.00152331243321, 6.99769112012e-76],
  ];
  const assertClose = (value, expected) => assert.ok(Math.abs(value / expected - 1) < 1e-10, `${value}, ${expected}`);
  for (const [degrees, quantile, ...tails] of table) {
    assertClose(studentT(degrees).inv(0.975), quantile);
    [-0.5, -3, -30].forEach((value, index) => assertClose(studentT(degrees).cdf(value), tails[index]));
  }
  assertClose(studentT(3.7).cdf(-1e9), 1.0938788243287e-33);
  assert.deepEqual([studentT(198).cdf(-1e10), studentT(2.5).cdf(0)], [0, 0.5]);
});
