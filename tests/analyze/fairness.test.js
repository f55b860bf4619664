import assert from 'node:assert/strict';
import { test } from 'node:test';
import { codesOf, flatRun, reportOf, runOf, steady } from './builders.js';

const mixOf = (times) => {
  const entries = Object.entries(times).map(([label, ms]) => ({ label, ms }));
  return [runOf(steady(50, 4, (_, index) => entries[index % entries.length]))];
};
const standing = (report) => [report.verdict.winner, codesOf(report)];

test('a variant that skips the slow label does not win, and one with other routes or ports does', () => {
  const a = mixOf({ 'http://localhost:5001/health': 10, 'http://localhost:5001/sync': 900 });
  const against = (times) => standing(reportOf({ a, b: mixOf(times) }));
  assert.deepEqual(against({ 'http://localhost:5002/health': 10 }), [null, ['unequal-load']]);
  assert.deepEqual(against({ 'http://localhost:5002/health': 10, 'http://localhost:5002/sync': 90 }), ['b', []]);
  assert.deepEqual(against({ 'http://localhost:5001/health': 10, 'http://localhost:5001/async': 90 }), ['b', []]);
  assert.deepEqual(against({ async: 90 }), ['b', []]);
});

test('a shorter test does not win, and the same work done sooner does', () => {
  const long = [runOf(steady(10, 60, () => ({ ms: 700 })))];
  const against = (perSecond, seconds) =>
    reportOf({ long, short: [runOf(steady(perSecond, seconds, () => ({ ms: 70 })))] });
  assert.deepEqual(standing(against(10, 2)), [null, ['unequal-load']]);
  assert.equal(against(100, 6).verdict.winner, 'short');
  const draining = [runOf(steady(50, 2, (_, index) => ({ ms: 300 * index })))];
  assert.deepEqual(standing(reportOf({ draining, quick: [flatRun(100)] })), ['quick', []]);
});

test('a rare label that always fails is named, and its variant does not win', () => {
  const shop = (ms, error) => [
    runOf(steady(100, 10, (_, index) => (index % 125 ? { ms } : { ms, label: 'checkout', error }))),
  ];
  const { winner, text } = reportOf({ sound: shop(200), broken: shop(100, 'HTTP 500') }).verdict;
  assert.equal(winner, null);
  assert.match(text, /^checkout fails 100% of its requests in broken/);
});

test('where no variant holds up, the verdict says so and crowns none', () => {
  const failing = (count) => [flatRun(10, { failing: count })];
  const dead = reportOf({ a: failing(100), b: failing(100) });
  assert.equal(dead.verdict.text, 'a and b failed every request, most often with "HTTP 503".');
  assert.equal(dead.validity.level, 'unreliable');
  const nearly = reportOf({ a: failing(100), b: failing(91) }).verdict;
  assert.match(nearly.text, /^No variant holds up\. b does least badly.*failed 91%/);
  const slow = reportOf({ a: [flatRun(9000)], b: [flatRun(900)] }, { budgets: ['p95<500ms'] }).verdict;
  assert.match(
    slow.text,
    /^No variant holds up\. b does least badly, with p95 900 ms\. a falls behind and misses the budget.* b misses the budget\./,
  );
  assert.deepEqual([nearly.winner, slow.winner], [null, null]);
});
