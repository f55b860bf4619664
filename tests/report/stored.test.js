// What users stored with a release opens whole in every later one. The fixtures are never recorded again.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { planScenario } from '../../dist/commands/plan.js';
import { readScenario } from '../../dist/scenario/file.js';
import { checkReport } from '../../dist/store/report.js';
import { loadlab, readJson, reportOf, workFolder } from '../run/support.js';

const fixtures = join(import.meta.dirname, '..', 'fixtures', 'format-1');

/** What was measured. Sentences and judgements may improve from release to release. */
function figuresOf({ variants }) {
  return variants.map(({ name, settings, runs }) => ({
    name,
    settings,
    runs: runs.map(({ engine, status, repeat, summary, server, load, versions }) => ({
      ...{ engine, status, repeat, versions, planned: load.planned },
      ...{ requests: summary.requests, failed: summary.failed, latencyMs: summary.latencyMs },
      ...{ peakThreads: server.peakThreads, peakQueue: server.peakQueue },
    })),
  }));
}

for (const engine of ['k6', 'jmeter']) {
  test(`a ${engine} batch of format 1 opens as a folder, as a report.json and as a baseline`, async (t) => {
    const folder = workFolder(t);
    const batch = join(fixtures, engine);
    const stored = join(batch, 'report.json');
    const expected = figuresOf(readJson(stored));
    assert.ok(expected.length > 0 && expected.every(({ runs }) => runs[0].requests > 0));

    assert.deepEqual(figuresOf(await reportOf(folder, ['report', batch])), expected);
    assert.deepEqual(figuresOf(await reportOf(folder, ['report', stored])), expected);
    const gated = await reportOf(folder, ['report', batch, '--baseline', stored, '--budget', 'p95<+1%', '--gate']);
    assert.ok(gated.variants.every(({ budget }) => budget === 'met'));
  });
}

const withStacks = (name) => join(fixtures, '..', 'with-stacks', name);

for (const [name, slower] of [
  ['against', 'Working tree'],
  ['variants', 'Uncached'],
]) {
  test(`a batch with repeats and stacks (${name}) keeps its figures, and its slow label and function are found`, async (t) => {
    const folder = workFolder(t);
    const stored = join(withStacks(name), 'report.json');
    const tablesOf = (report) => ({
      runs: figuresOf(report),
      rows: report.variants.map(({ overview, labels }) => ({ ...overview, successPerSecond: null, labels })),
      ratios: report.comparisons.map(({ ratio }) => ratio.toPrecision(9)),
    });
    for (const input of [[withStacks(name)], [stored, '--metric', 'p95']]) {
      const report = await reportOf(folder, ['report', ...input]);
      assert.deepEqual(tablesOf(report), tablesOf(readJson(stored)));
      const found = (kind) => report.findings.filter((finding) => finding.kind === kind && finding.variant === slower);
      assert.equal(found('label-slower')[0].label, 'checkout');
      assert.match(found('function-grew')[0].headline, /priceBasket/);
      assert.equal(report.comparisons[0].verdict, 'worse');
    }
  });
}

test('a stored batch against a ref fails its gate, by its own limits and by the default ones', async (t) => {
  for (const budget of [[], ['--budget', 'error-rate<1%']]) {
    const { exitCode, stderr } = await loadlab(workFolder(t), ['report', withStacks('against'), '--gate', ...budget]);
    assert.match(stderr, budget.length > 0 ? /no slowdown.*"checkout"/ : /\*:p95<=\+25%.*"checkout"/);
    assert.equal(exitCode, 1);
  }
});

test('the scenario of format 1 still plans the runs that were recorded', async () => {
  const { variants } = await planScenario(readScenario(join(fixtures, 'scenario.yaml')), {});
  assert.deepEqual(
    variants.map(({ name, load }) => [name, load.facts.planned]),
    figuresOf(readJson(join(fixtures, 'k6', 'report.json'))).map(({ name, runs }) => [name, runs[0].planned]),
  );
});

test('the throughput of a stored overview or capacity step opens under its present name', () => {
  const stored = readJson(join(fixtures, 'k6', 'report.json'));
  const { successPerSecond } = stored.variants[0].overview;
  const step = { repeat: 1, ratePerSecond: 9, outcome: 'met', successPerSecond: 8, p50Ms: 1, p95Ms: 1, p99Ms: 1 };
  const steps = [{ ...step, errorRate: 0, dropped: 0, cpuMsPerRequest: null }];
  const bracket = { lowPerSecond: 9, highPerSecond: null, atLeast: true, generatorLimited: false };
  stored.variants[0].capacity = { ...bracket, cpuMsPerRequest: null, steps };
  const [{ overview, capacity }] = checkReport(stored).variants;
  assert.deepEqual(
    [overview, ...capacity.steps].map((figures) => figures.activeSuccessPerSecond),
    [successPerSecond, 8],
  );
});
