// Conclusions about labels, and budgets, on small files whose right answers are known.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { report } from '../../dist/index.js';
import { bundledPath } from '../../dist/paths.js';
import { workFolder } from '../run/support.js';

const caseFile = (name) => bundledPath('tests', 'fixtures', 'cases', `${name}.jtl`);
const [before, after] = [caseFile('endpoint-before'), caseFile('endpoint-after')];
const gateOf = async (input, options) => (await report(input, { gate: true, ...options })).gate;

/** Stores a report. As `released`, it has none of the keys that the first release lacked. */
async function stored(t, input, { released, ...options } = {}) {
  const json = join(workFolder(t), 'report.json');
  await report(input, { json, ...options });
  const without = (key, value) => (['noise', 'findings', 'fullTimeline'].includes(key) ? undefined : value);
  const model = JSON.parse(readFileSync(json, 'utf8'), released ? without : undefined);
  for (const variant of released ? model.variants : []) {
    delete variant.labels;
    for (const { timeline, labels } of variant.runs) {
      for (const key of ['errorRate', 'meanMs', 'p90Ms']) delete timeline[key];
      for (const label of labels) delete label.timeline;
    }
  }
  writeFileSync(json, JSON.stringify(model));
  return json;
}

function assertCheckoutAlone({ findings }, against) {
  assert.deepEqual(
    findings.map(({ kind, label, change }) => [kind, label, change.against, change.singleRun]),
    [['label-slower', 'Checkout', against, true]],
  );
  const [{ change, headline }] = findings;
  assert.ok(Math.abs(change.from - 75) < 8 && Math.abs(change.to - 300) < 30, headline);
  assert.match(headline, /^Checkout is .* times slower .*one run each/);
}

test('one slower label in fifteen requests is found between variants, and against any baseline', async (t) => {
  assertCheckoutAlone(await report([before, after]), 'endpoint-before');
  for (const released of [false, true]) {
    const baseline = await stored(t, before, { released });
    assertCheckoutAlone(await report(after, { baseline }), null);
    assert.equal((await report(baseline)).variants[0].labels.length, 5);
    const gate = await gateOf(after, { baseline, budget: ['*:p95<+50%'] });
    assert.equal(gate.outcome, 'missed');
    assert.match(gate.reasons[0], /"Checkout": p95 was/);
    assert.equal((await gateOf(before, { baseline, budget: ['*:p95<+50%'] })).outcome, 'met');
  }
});

test('without a baseline, a relative budget holds each variant to the first', async () => {
  const budget = ['p95<=+10%', 'error-rate<=+1%', '*:p95<=+25%'];
  const { variants, gate } = await report([before, after], { budget, gate: true });
  assert.deepEqual([variants[0].budget, variants[0].budgetResults], [null, []]);
  assert.deepEqual(
    [...variants[1].budgetResults.map(({ outcome }) => outcome), gate.outcome],
    ['met', 'met', 'missed', 'missed'],
  );
  assert.equal((await gateOf([`a=${before}`, `b=${before}`], { budget })).outcome, 'met');
  assert.equal((await gateOf(before, { budget })).outcome, 'unknown');
  assert.equal((await gateOf([before, after], { budget, gateVariant: ['endpoint-before'] })).outcome, 'unknown');
});

test('errors that differ in a code stay apart, each with its label', async () => {
  const [run] = (await report(caseFile('numbered-errors'))).variants[0].runs;
  assert.deepEqual(
    run.errors.map(({ cause, count, labels }) => [/\d+$/.exec(cause)[0], count, labels]),
    [
      ['4012', 10, ['Pay']],
      ['5003', 10, ['Cart']],
    ],
  );
  const { errors } = run.labels.find(({ name }) => name === 'Pay');
  assert.deepEqual(
    errors.map(({ cause, count }) => [cause, count]),
    [[run.errors[0].cause, 10]],
  );
});

test('one tick of the clock is met, whatever the two files are called', async (t) => {
  const model = await report(caseFile('three-ms'), { baseline: await stored(t, caseFile('two-ms')), gate: true });
  assert.deepEqual([model.gate.outcome, model.findings], ['met', []]);
  const [{ from, to, withinResolution }] = model.baselineComparisons[0].changes.filter(
    ({ metric }) => metric === 'p95',
  );
  assert.deepEqual([from, to, withinResolution], [2, 3, true]);
});

test('a stored report under new budgets gives the break and recovery of its file, or unknown', async (t) => {
  const file = caseFile('recovery');
  const budget = ['p95<500ms', 'recovery<10s', 'Orders:recovery<10s'];
  const spikeOf = ({ variants }) => variants[0].runs[0].spike;
  const raw = await report(file, { budget });
  assert.equal(spikeOf(raw).recoverySeconds, 30);
  for (const released of [false, true]) {
    const json = await stored(t, file, { budget: ['p95<2s', 'Orders:recovery<1s'], released });
    const again = await report(json, { budget, gate: true });
    assert.deepEqual([spikeOf(again), again.gate.outcome], [spikeOf(raw), 'missed']);
    const [, whole, ofLabel] = again.variants[0].budgetResults;
    assert.equal(whole.outcome, 'missed');
    assert.ok(released ? ofLabel.outcome === 'unknown' : ofLabel.outcome !== 'met');

    // A released timeline has no p90.
    const byP90 = await report(json, { budget: ['p90<500ms', 'recovery<10s'] });
    const outcomes = [spikeOf(byP90).unjudged, byP90.variants[0].budgetResults[1].outcome];
    assert.deepEqual(outcomes, released ? [true, 'unknown'] : [undefined, 'missed']);
  }
  const relaxed = await report(await stored(t, file, { budget }), { budget: ['p95<2s'] });
  assert.equal(spikeOf(relaxed).budgetBroke, null);
});

test('the baseline may be a result file, or a report whose keys were sorted', async (t) => {
  assertCheckoutAlone(await report(after, { baseline: before }), null);
  assert.equal((await gateOf(caseFile('three-ms'), { baseline: caseFile('two-ms') })).outcome, 'met');
  const baseline = await stored(t, before);
  writeFileSync(
    baseline,
    JSON.stringify(
      Object.fromEntries(
        Object.entries(JSON.parse(readFileSync(baseline, 'utf8'))).toSorted(([a], [b]) => a.localeCompare(b)),
      ),
    ),
  );
  assertCheckoutAlone(await report(after, { baseline }), null);
});

test('a budget on every label is not met once different endpoints share a row', async (t) => {
  const file = join(workFolder(t), 'many.jtl');
  const outcomeWith = async (labelOf) => {
    const rows = Array.from(
      { length: 1100 },
      (_, at) => `${1.7e12 + 10 * at},${at === 7 ? 9000 : 50},${labelOf(at)},true`,
    );
    writeFileSync(file, `timeStamp,elapsed,label,success\n${rows.join('\n')}\n`);
    return (await gateOf(file, { budget: ['*:p95<500ms'] })).outcome;
  };
  assert.equal(await outcomeWith((at) => `/orders/${at}`), 'met');
  assert.equal(await outcomeWith((at) => `/${String(at).replace(/\d/g, (digit) => 'ghijklmnop'[digit])}`), 'unknown');
});
