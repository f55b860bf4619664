import assert from 'node:assert/strict';
import { test } from 'node:test';
import { render } from '../../dist/index.js';
import { parseBudget } from '../../dist/model/budget.js';
import { judgeStep } from '../../dist/analyze/judge/capacity.js';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { reportSchema } from '../../dist/model/report.js';
import { bySecond, everySecond, reportOf, runOf, steady } from './builders.js';

const budgets = ['p95<500ms'];

function stepAt(
  perSecond,
  ms,
  { generatorCores = 0.2, serverCores = 0.2, otherCores = 0, stolenCores = 0, status = 'complete', ...options } = {},
) {
  const ratePoints = [0, 4].map((atSeconds) => ({ atSeconds, perSecond }));
  const cpu = everySecond(6, () => ({
    generatorCores,
    machineCores: generatorCores + serverCores + otherCores + stolenCores,
    stolenCores,
  }));
  return runOf(
    steady(perSecond, 4, () => ({ ms })),
    {
      facts: { status, cpu, load: { ratePoints, description: `${perSecond}/s`, planned: perSecond * 4 } },
      readings: everySecond(6, (second) => ({ cpuSeconds: second * serverCores })),
      ...options,
    },
  );
}

const generatorFull = { generatorCores: 1.3, serverCores: 0.6 };
const searchOf = (...runs) => ({ capacitySearch: true, runs });
const bracket = (low, high, options) => searchOf(stepAt(low, 10), stepAt(high, 900, options));

test('a step tells a server that missed from a generator that gave out', () => {
  const dropped = bySecond([20]);
  const steps = [
    ['met', stepAt(50, 10)],
    ['met', stepAt(50, 10, generatorFull)],
    ['missed', stepAt(50, 900)],
    ['generator-limited', stepAt(50, 900, { serverCores: 0.8, stolenCores: 0.5 })],
    ['met', stepAt(50, 10, { serverCores: 0.8, stolenCores: 0.5 })],
    ['missed', stepAt(50, 900, { dropped })],
    ['missed', stepAt(50, 900, { generatorCores: 0.6, serverCores: 1.3 })],
    ['missed', stepAt(50, 900, { generatorCores: 0.1, serverCores: 0.1, otherCores: 1.8 })],
    ['generator-limited', stepAt(50, 900, { generatorCores: 0.3, serverCores: 0.5, otherCores: 1.2 })],
    ['generator-limited', stepAt(50, 900, generatorFull)],
    ['generator-limited', stepAt(50, 10, { dropped })],
    ['failed', stepAt(50, 10, { status: 'partial' })],
  ];
  assert.deepEqual(
    steps.map(([, run]) => judgeStep(run, budgets.map(parseBudget)).outcome),
    steps.map(([outcome]) => outcome),
  );
});

test('a search gives its bracket and keeps its highest passing step', () => {
  const steps = searchOf(stepAt(20, 10), stepAt(80, 900), stepAt(40, 10), stepAt(60, 900));
  const report = reportSchema.parse(reportOf({ api: steps }, { budgets }));
  const [{ capacity, runs, budget }] = report.variants;
  assert.deepEqual([capacity.lowPerSecond, capacity.highPerSecond, capacity.atLeast, budget], [40, 60, false, 'met']);
  assert.deepEqual(
    capacity.steps.map((step) => step.ratePerSecond),
    [20, 40, 60, 80],
  );
  assert.deepEqual(
    runs.map((run) => run.summary.requests),
    [160],
  );
  assert.match(report.verdict.text, /^api sustains 40 to 60\/s\. At 60\/s api missed p95<500ms/);
});

test('every output gives the cause and the warnings of the first step that missed', async () => {
  const ratePoints = [0, 8].map((atSeconds) => ({ atSeconds, perSecond: 60 }));
  const overloaded = runOf(
    steady(60, 8, (_, index) => ({ ms: 10 + 10 * index })),
    {
      facts: { cpu: everySecond(20, () => ({ generatorCores: 0.2, machineCores: 2 })), load: { ratePoints } },
      readings: everySecond(20, (second) => ({ processors: 2, cpuSeconds: second * 1.8 })),
    },
  );
  const report = reportOf({ api: searchOf(stepAt(40, 10), stepAt(80, 900), overloaded) }, { budgets });
  assert.match(report.verdict.text, /At 60\/s api missed p95<500ms\.$/);
  assert.match(report.validity.text, /shared its cores with a busy server at the first rate missed/);
  for (const output of ['html', 'markdown']) {
    const text = await render(report, output);
    assert.match(text, /At 60\/s, the first rate that was missed: The load generator/);
    assert.doesNotMatch(text, /No bottleneck found(?!")/);
  }
  const unexplained = await render(reportOf({ api: bracket(40, 60) }, { budgets }), 'html');
  assert.match(unexplained, /<b>The figures do not show what the limit was/);
});

test('a search that never passes keeps its lowest step', () => {
  const report = reportOf({ api: searchOf(stepAt(40, 900), stepAt(20, 900)) }, { budgets });
  const [{ capacity, runs, budget }] = report.variants;
  assert.deepEqual(
    [capacity.lowPerSecond, capacity.highPerSecond, runs[0].summary.requests, budget],
    [null, 20, 80, 'missed'],
  );
  assert.match(report.verdict.text, /less than 20\/s/);
});

test('the bracket of several repeats holds for each of them', () => {
  const second = [stepAt(30, 10, { repeat: 2 }), stepAt(45, 900, { repeat: 2 })];
  const [{ capacity, overview }] = reportOf(
    { api: searchOf(...bracket(20, 30).runs, ...second) },
    { budgets },
  ).variants;
  assert.deepEqual([capacity.lowPerSecond, capacity.highPerSecond, overview.primaryByRun], [20, 45, [20, 30]]);
});

test('only brackets that are closed and apart name a winner', () => {
  const verdictOf = (a, b) => reportOf({ a, b }, { budgets }).verdict;
  assert.equal(verdictOf(bracket(20, 30), bracket(60, 80)).winner, 'b');
  assert.equal(verdictOf(bracket(20, 70), bracket(60, 80)).winner, null);
  assert.equal(verdictOf(searchOf(stepAt(20, 900)), bracket(60, 80)).winner, 'b');
  const limited = verdictOf(bracket(20, 30, generatorFull), bracket(60, 80));
  assert.equal(limited.winner, null);
  assert.match(limited.text, /^a sustains at least 20\/s and b 60 to 80\/s.*load generator.*gave out/);
});

test('brackets that are only a little apart need repeats to name a winner', () => {
  const searches = (low, high, repeats) =>
    searchOf(...repeats.flatMap((repeat) => [stepAt(low + repeat, 10, { repeat }), stepAt(high, 900, { repeat })]));
  const reportAfter = (repeats) =>
    reportOf({ a: searches(40, 50, repeats), b: searches(60, 70, repeats) }, { budgets });
  const once = reportAfter([1]);
  assert.equal(once.verdict.winner, null);
  assert.match(once.comparisons[0].note, /too close to rank without --repeat/);
  assert.equal(reportAfter([1, 2, 3]).verdict.winner, 'b');
});

test('a lower bound gives no ratio', () => {
  const [{ ratio, verdict, note }] = reportOf(
    { a: bracket(60, 80), b: searchOf(stepAt(20, 10)) },
    { budgets },
  ).comparisons;
  assert.deepEqual([ratio, verdict, note], [null, 'unclear', 'The capacity of b is only a lower bound.']);
});

test('capacity can be gated, and is held to a baseline by default', () => {
  const gateOf = (search, options) => judgeGate(reportOf({ api: search }, { budgets, ...options }), []).outcome;
  assert.equal(gateOf(bracket(40, 60), { budgets: [...budgets, 'capacity>=40/s'] }), 'met');
  assert.equal(gateOf(bracket(20, 30), { baseline: reportOf({ api: bracket(40, 60) }, { budgets }) }), 'missed');
  assert.equal(gateOf(bracket(20, 30, generatorFull), { budgets: [...budgets, 'capacity>=40/s'] }), 'unknown');
  assert.equal(gateOf(bracket(40, 60, { status: 'failed' })), 'unknown');
});
