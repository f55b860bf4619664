import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { renderTerminal } from '../../dist/render/terminal.js';
import { flatRun, reportOf, runOf, steady } from './builders.js';

const shop = (checkoutMs) =>
  runOf(
    steady(100, 10, (_, index) => (index % 10 ? { ms: 400 + (index % 7) } : { ms: checkoutMs, label: 'Checkout' })),
  );

test('a failed gate gives its misses first', () => {
  const { outcome, reasons } = judgeGate(
    reportOf({ api: [flatRun(900)] }, { budgets: ['Typo:p95<1s', 'p95<500ms'] }),
    [],
  );
  assert.equal(outcome, 'missed');
  assert.match(reasons.join('\n'), /^api missed p95<500ms.*\napi cannot be judged on Typo/);
});

test('the advice on noise fits the command, and a pass says what it could have missed', () => {
  const baseline = reportOf({ api: [flatRun(100)] });
  const noteOf = (ms, more) =>
    judgeGate({ ...reportOf({ api: [flatRun(ms)] }, { baseline, budgets: ['p95<+10%'] }), ...more }, []).note;
  assert.match(noteOf(115, { command: 'loadlab report a.jtl' }), /as --baseline a report\.json/);
  assert.match(noteOf(115, { command: 'loadlab run s.yaml --repeat 1' }), /--repeat/);
  assert.match(noteOf(115, { command: 'loadlab run s.yaml', rounds: { most: 9 } }), /--max-time/);
  assert.match(noteOf(100), /^It could have missed a slowdown of up to \d\d%, in the p95\.$/);
});

test("a label's row shows its ratio and interval, also against a baseline", () => {
  const baseline = reportOf({ api: [shop(50)] });
  for (const report of [reportOf({ a: [shop(50)], b: [shop(200)] }), reportOf({ api: [shop(200)] }, { baseline })]) {
    for (const text of [renderTerminal(report, { columns: 120 }), renderMarkdown(report)])
      assert.match(text, /Checkout.* 200 .*4×\** \(3\.\d+ to [45][.\d]*\)/);
  }
});

test('variants of which a label differs are no tie', () => {
  const { text } = reportOf({ a: [shop(50), shop(51)], b: [shop(200), shop(201)] }).verdict;
  assert.match(text, /^Checkout is .* slower.* Over all requests, p95 is 406 ms in a and 406 ms in b\.$/);
});
