import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { reportSchema } from '../../dist/model/report.js';
import { bySecond, flatRun, reportOf, runOf } from './builders.js';

const at = (perSecond, status = 'complete') => ({ status, load: { ratePoints: [{ atSeconds: 0, perSecond }] } });
const runs = [
  flatRun(0, { facts: at(10) }),
  flatRun(100, { facts: at(20) }),
  flatRun(103, { facts: at(40) }),
  flatRun(900, { facts: at(80) }),
  flatRun(5, { failing: 3, facts: at(30) }),
  flatRun(5, { failing: 40, facts: at(50) }),
  flatRun(5, { failing: 100, facts: at(5) }),
  flatRun(50, { dropped: bySecond([90]), facts: at(60) }),
  flatRun(1, { facts: at(70, 'partial') }),
  runOf([{ at: 0, ms: 0 }]),
  runOf([]),
];

const batches = fc.record({
  kind: fc.constantFrom('plain', 'plain', 'throughput', 'sweep', 'search'),
  budgets: fc.subarray(['p95<500ms', 'error-rate<1%', 'dropped<1', 'recovery<5s', 'throughput>-10%']),
  choices: fc.array(fc.array(fc.nat(runs.length - 1), { maxLength: 3 }), { minLength: 1, maxLength: 5 }),
});

test('any batch gives a valid report in whole sentences, and no unfinished variant wins or passes', () => {
  const baseline = reportOf({ v0: [runs[1]], v1: [runs[0]] });
  const property = fc.property(batches, ({ kind, budgets, choices }) => {
    const variants = choices.map((indexes, index) => [
      `v${index}`,
      {
        runs: indexes.map((choice) => runs[choice]),
        capacitySearch: kind === 'search',
        ...(kind === 'sweep' && { group: `g${index % 2}`, settings: { users: index >> 1 } }),
      },
    ]);
    const options = {
      budgets,
      baseline: budgets.length > 2 ? baseline : null,
      metric: kind === 'throughput' ? kind : null,
      sweptSetting: kind === 'sweep' ? 'users' : null,
    };
    const report = reportSchema.parse(reportOf(Object.fromEntries(variants), options));
    const sentences = [
      report.verdict.text,
      report.validity.text,
      ...report.comparisons.flatMap(({ note }) => note ?? []),
      ...judgeGate(report, []).reasons,
    ];
    for (const sentence of sentences) {
      assert.doesNotMatch(sentence, /undefined|null|NaN|Infinity|\s\s|\.\.|\s[.,;]|\(\)/);
      assert.match(sentence, /\.$/);
    }
    for (const [name, variant] of variants) {
      if (variant.runs.length > 0 && variant.runs.every((run) => run.status === 'complete')) continue;
      assert.notEqual(report.verdict.winner, name);
      assert.notEqual(judgeGate(report, [name]).outcome, 'met');
    }
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
