import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderJson } from '../../dist/render/json.js';
import { reportOf, runOf, steady } from './builders.js';

/** For 10 s, 20 requests a second to each label, which takes the given time or what a function makes of its turn. */
function labelledRun(labels, extra = []) {
  const samples = Object.entries(labels).flatMap(([label, given]) =>
    steady(20, 10, (_, turn) => ({ label, ...(typeof given === 'number' ? { ms: given + (turn % 5) } : given(turn)) })),
  );
  return runOf([...samples, ...extra]);
}
const usual = { Home: 50, Cart: 50, Pay: 50, Search: 50, Help: 50, Login: 50, Logout: 50 };
const found = (before, after) => reportOf({ before, after }).findings.filter(({ change }) => change);
const kindsOf = (findings) => findings.map(({ kind, label }) => `${kind} ${label}`);
const failing = (every) => (turn) => (turn % every === 0 ? { ms: 1, error: 'HTTP 500' } : { ms: 50 });

test('what changed is ranked: failures, then the largest slowdown', () => {
  const after = labelledRun({ ...usual, Cart: 110, Pay: 400, Search: failing(5) });
  assert.deepEqual(kindsOf(found([labelledRun(usual)], [after])), [
    'label-failing Search',
    'label-slower Pay',
    'label-slower Cart',
  ]);
  assert.deepEqual(kindsOf(found([labelledRun(usual)], [labelledRun({ ...usual, Pay: 10 })])), ['label-faster Pay']);
});

test('repeats are not called one run', () => {
  const repeats = (labels) => [0, 2, 4].map((more) => labelledRun({ ...labels, Pay: labels.Pay + more }));
  const [finding] = found(repeats(usual), repeats({ ...usual, Pay: 250 }));
  assert.equal(
    finding.headline,
    'Pay is 4.71 times slower in after than in before: its median went from 54 ms to 254 ms.',
  );
});

test('a label whose tail alone rose is found by its p95', () => {
  const after = labelledRun({ ...usual, Pay: (turn) => ({ ms: turn % 5 ? 50 : 900 }) });
  assert.deepEqual(
    found([labelledRun(usual)], [after]).map(({ label, change }) => [label, change.metric]),
    [['Pay', 'p95']],
  );
});

test('a median that tips over between two kinds of answer is no change', () => {
  const cached = (hits) => labelledRun({ ...usual, Search: (turn) => ({ ms: (turn * 37) % 100 < hits ? 5 : 500 }) });
  assert.deepEqual(found([cached(52)], [cached(48)]), []);
});

test('a label is not faster for failing its slow requests', () => {
  const after = labelledRun({ ...usual, Pay: (turn) => ({ ...failing(3)(turn), ms: 10 }) });
  assert.deepEqual(kindsOf(found([labelledRun(usual)], [after])), ['label-failing Pay']);
});

test('a rare label is found, and listed, when it turns slow or fails', () => {
  const rare = (label, fields) => [1000, 4000, 8000].map((at) => ({ at, label, ms: 100, ...fields }));
  const before = labelledRun(usual, [...rare('Export'), ...rare('Refund')]);
  const after = labelledRun(usual, [...rare('Export', { ms: 2000 }), ...rare('Refund', { error: 'HTTP 500' })]);
  assert.deepEqual(kindsOf(found([before], [after])), ['label-failing Refund', 'label-slower Export']);
  const { labels, budgetResults } = reportOf({ after: [after, after] }, { budgets: ['*:p95<1s'] }).variants[0];
  const refund = labels.find(({ name }) => name === 'Refund');
  assert.deepEqual([refund.requests, refund.errorRate, refund.p95Ms], [6, 1, null]);
  assert.equal(budgetResults[0].message, '"Refund": Every request failed. Also missed by "Export".');
});

test('a label that took under a tick of the clock is slower, but by no ratio', () => {
  const [{ headline }] = found(
    [labelledRun({ ...usual, Pay: () => ({ ms: 0 }) })],
    [labelledRun({ ...usual, Pay: 50 })],
  );
  assert.match(headline, /^Pay is slower in .* from 0 ms to 52 ms/);
});

test('a URL matches itself on another port', () => {
  const on = (port, ms) => [labelledRun({ ...usual, [`http://127.0.0.1:${port}/pay`]: ms })];
  assert.deepEqual(kindsOf(found(on(4001, 50), on(4002, 200))), ['label-slower http://127.0.0.1:4002/pay']);
});

test('each label has its own timeline', () => {
  const pay = (turn) => (turn >= 180 ? failing(2)(turn) : { ms: turn >= 100 ? 300 : 30 });
  const { timeline } = labelledRun({ Home: 50, Pay: pay }).labels.find(({ name }) => name === 'Pay');
  assert.deepEqual(timeline.p50Ms.slice(0, 10), [30, 30, 30, 30, 30, 300, 300, 300, 300, 50]);
  assert.deepEqual(
    [timeline.bucketSeconds, timeline.sentPerSecond[0], ...timeline.errorRate.slice(8, 10)],
    [1, 20, 0, 0.5],
  );
});

test('a thousand labels over a long run are all kept, in a report of bounded size', () => {
  const run = runOf(steady(50, 800, (_, index) => ({ label: `L${index % 1000}`, ms: 10 + (index % 97) / 7 })));
  const report = reportOf({ api: [run] });
  assert.equal(report.variants[0].labels.length, 1000);
  assert.ok(run.labels.every(({ timeline }) => timeline.p95Ms.length <= 12));
  assert.ok(renderJson(report).length < 3e6);
});
