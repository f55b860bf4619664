// Result files that must not pass a gate.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesNamed, loadlab, readJson, reportOf, workFolder } from '../run/support.js';

const fixtures = join(import.meta.dirname, '..', 'fixtures');
const file = (name) => join(fixtures, 'gates', `${name}.jtl.gz`);

async function assertGate(t, args, exitCode, reason) {
  const result = await loadlab(workFolder(t), ['report', ...args, '--gate']);
  assert.match(result.stderr, reason);
  assert.equal(result.exitCode, exitCode, result.stderr);
}

test('requests that failed after a minute miss a latency budget', (t) =>
  assertGate(t, [file('timeouts'), '--budget', 'max<1s', '--budget', 'p99<500ms'], 1, /p99<500ms.*45 of 1,000/));

test('a rare label that went from no failure to all fails the default gate', (t) =>
  assertGate(t, [file('broken'), '--baseline', file('brokenbase')], 1, /"L0": error-rate was 100%/));

test('a label that is gone keeps the default gate from passing', (t) =>
  assertGate(t, [file('label-gone'), '--baseline', file('label-present')], 3, /"Checkout": It had no request/));

test('a label whose p95 is half as high again meets no budget on it, nor the default gate', async (t) => {
  const args = [file('tail'), '--baseline', file('base')];
  await assertGate(t, [...args, '--budget', '*:p95<=+25%'], 3, /"L0": p95 was 208 ms.*\+49\.6%/);
  await assertGate(t, args, 3, /"L0": p95 was 208 ms/);
});

test('two repeats that are fifty times apart have a winner', async (t) => {
  const args = ['Quick', 'Slow'].flatMap((name) =>
    [1, 2].map((run) => `${name}=${file(`${name.toLowerCase()}-${run}`)}`),
  );
  const { verdict, comparisons } = await reportOf(workFolder(t), ['report', ...args]);
  assert.deepEqual([verdict.winner, comparisons[0].verdict], ['Quick', 'worse']);
  assert.doesNotMatch(verdict.text, /no clear difference/);
});

test('another run of the same service passes the default gate, which says what it could have missed', (t) =>
  assertGate(t, [file('brokenbase'), '--baseline', file('base')], 0, /could have missed/i));

test('a file passes the default gate against itself', (t) =>
  assertGate(t, [file('broken'), '--baseline', file('broken')], 0, /The gate passed/));

test("thresholds that an earlier release's run crossed fail the gate of its folder and of its report", async (t) => {
  const batch = join(workFolder(t), 'batch');
  cpSync(join(fixtures, 'format-1', 'k6'), batch, { recursive: true });
  const message =
    "The script's own thresholds were crossed; k6.log says which. Only loadlab's budgets decide its gate.";
  const warnings = [{ code: 'script-verdict', message }];
  const [record] = filesNamed(batch, /^run\.json$/);
  writeFileSync(record, JSON.stringify({ ...readJson(record), warnings }));
  const stored = join(batch, 'report.json');
  const report = readJson(stored);
  report.variants[0].runs[0].warnings = warnings;
  writeFileSync(stored, JSON.stringify(report));
  for (const path of [batch, stored]) await assertGate(t, [path], 1, /own limits: .*crossed; k6.log says which\.$/m);
});
