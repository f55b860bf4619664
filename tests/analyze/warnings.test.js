import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyzeRun } from '../../dist/analyze/run.js';
import { reportSchema } from '../../dist/model/report.js';
import { BadRecords } from '../../dist/read/collect/bad-records.js';
import { bySecond, codesOf, flatRun, recordingOf, reportOf, runOf, steady } from './builders.js';

const quick = (perSecond, seconds) => steady(perSecond, seconds, () => ({ ms: 100 }));
const judge = (run) => reportOf({ api: [run] }, { budgets: ['p95<500ms', 'error-rate<1%'] });
const outcomeOf = (run) => judge(run).variants[0].budget;
const warned = (code) => ({ warnings: [{ code, message: '' }] });

test('an incomplete file can miss a budget, but can neither meet one nor win', () => {
  for (const code of ['cut-off', 'bad-records', 'requests-missing', 'success-unknown', 'appended-runs']) {
    const run = flatRun(100, warned(code));
    assert.deepEqual([outcomeOf(run), judge(run).validity.level], ['unknown', 'unreliable']);
    assert.equal(outcomeOf(flatRun(900, warned(code))), 'missed');
    assert.equal(reportOf({ whole: [flatRun(400)], part: [run] }).verdict.winner, null);
  }
});

test('a file that does not record failures is not said to have none', () => {
  const { verdict, variants } = judge(flatRun(100, warned('success-unknown')));
  assert.match(verdict.text, /an unknown number of failures/);
  const [{ summary, labels }] = variants[0].runs;
  assert.deepEqual(
    [variants[0].overview, summary, ...labels].map(({ successRate }) => successRate),
    [null, null, null],
  );
});

test('a stall counts against a throughput budget', () => {
  const samples = quick(50, 30).filter(({ at }) => at < 10_000 || at >= 20_000);
  assert.equal(reportOf({ api: [runOf(samples)] }, { budgets: ['throughput>45/s'] }).variants[0].budget, 'missed');
});

test("one bad record in a large file, or damage to the server's file, is only a warning", () => {
  const bad = (badCount) => Object.assign(new BadRecords(), { badCount }).warnings('The result file', false);
  assert.deepEqual(
    [1, 277, 1001].map((count) => outcomeOf(runOf(quick(100, 20), { warnings: bad(count) }))),
    ['met', 'unknown', 'unknown'],
  );
  const server = { series: [], processors: null, ...warned('server-cut-off') };
  const run = analyzeRun({ recording: recordingOf(quick(50, 2)), server, facts: null, repeat: 1 });
  assert.deepEqual([outcomeOf(run), codesOf(run)], ['met', ['server-cut-off']]);
});

test("the runner's own runs and even bursts do not count as appended", () => {
  assert.deepEqual(codesOf(flatRun(100, { ...warned('appended-runs'), facts: {} })), []);
  const startingAt = (seconds, samples) =>
    runOf(
      seconds.flatMap((second) => samples.map(({ at, ms }) => ({ at: at + second * 1000, ms }))),
      warned('appended-runs'),
    );
  assert.equal(outcomeOf(startingAt([0, 60, 120], quick(200, 1))), 'met');
  assert.equal(outcomeOf(startingAt([0, 60, 300], quick(200, 1))), 'unknown');
  assert.equal(outcomeOf(startingAt([0, 120, 240], quick(10, 30))), 'unknown');
});

test('failed checks warn and lose, unless they only repeat failed requests', () => {
  const checks = (failed) => [{ name: 'has order', passed: 100 - failed, failed }];
  const wrong = flatRun(10, { checks: checks(100) });
  const { verdict } = reportOf({ right: [flatRun(100, { checks: checks(0) })], wrong: [wrong] });
  assert.deepEqual([verdict.winner, codesOf(wrong), outcomeOf(wrong)], ['right', ['failed-checks'], 'unknown']);
  assert.match(verdict.text, /failed the check "has order" 100% of the time/);
  assert.deepEqual(codesOf(flatRun(10, { checks: checks(3), failing: 3 })), []);
});

test('VUs that stay busy long after the last response mean a hung server', () => {
  const withUsers = (usersAt, samples = quick(50, 20)) =>
    runOf(samples, { users: bySecond(Array.from({ length: 60 }, (_, second) => usersAt(second))) });
  const hangs = (...given) => codesOf(withUsers(...given)).includes('unanswered-requests');
  assert.equal(outcomeOf(withUsers((second) => (second < 21 ? 5 : 50 * (second - 20)))), 'unknown');
  assert.ok(
    hangs(() => 55),
    'a closed model',
  );
  assert.ok(!hangs((second) => Math.min(1500, 50 * Math.max(0, 50 - second))), 'users who think for 30 s');
  assert.ok(!hangs((second) => (second < 31 ? 50 : 0), quick(50, 1)), 'one iteration that ends in a sleep');
  assert.ok(!hangs((second) => (second < 21 ? 5 : 0)), 'VUs that are ready but idle');
  assert.ok(!hangs(() => 1, [...quick(5, 20), { at: 50_000, ms: 5, kind: 'setup' }]), 'tear-down');
});

test('against a baseline, failures are pooled and a lighter load proves nothing', () => {
  const baseline = reportOf({ api: [flatRun(100)] });
  const against = (runs, options) => reportOf({ api: runs }, { baseline, ...options }).variants[0];
  const flaky = against([flatRun(100), flatRun(100), flatRun(100, { failing: 39 })], { budgets: ['error-rate<+1%'] });
  assert.equal(flaky.budget, 'missed');
  assert.match(flaky.budgetResults[0].message, /\+13 points/);
  assert.equal(against([runOf(quick(2, 20))]).budget, 'unknown');
  assert.equal(against([flatRun(100)]).budget, 'met');
  assert.equal(
    against([flatRun(100)], { baseline: reportOf({ api: [flatRun(100, warned('cut-off'))] }) }).budget,
    'unknown',
  );
});

test('a code from another release opens, and only marks the report', () => {
  const report = reportSchema.parse(judge(flatRun(100, warned('not-known-here'))));
  assert.deepEqual([report.variants[0].budget, report.validity.level], ['met', 'caution']);
});

test('a no-pass warning that both have does not excuse another that only one has', () => {
  const both = { warnings: ['cut-off', 'requests-missing'].map((code) => ({ code, message: '' })) };
  const winnerWith = (options) =>
    reportOf({ slow: [flatRun(400, warned('cut-off'))], quick: [flatRun(100, options)] }).verdict.winner;
  assert.deepEqual([winnerWith(warned('cut-off')), winnerWith(both)], ['quick', null]);
});

test('looping users whose timer holds the rate are no closed model, until they run out', () => {
  const codesAt = (slowMs) => {
    const freeAt = Array(20).fill(0);
    const samples = [];
    for (let due = 0; due < 40_000; due += 50) {
      const user = freeAt.indexOf(Math.min(...freeAt));
      const at = (due = Math.max(due, freeAt[user]));
      const ms = at >= 15_000 && at < 30_000 ? slowMs : 20;
      freeAt[user] = at + ms;
      samples.push({ at, ms });
    }
    const run = runOf(samples, { engine: 'jmeter', loadModel: 'closed', users: bySecond(Array(40).fill(20)) });
    assert.notEqual(run.diagnoses[0].cause, 'none');
    return codesOf(run);
  };
  assert.deepEqual([codesAt(500), codesAt(3000)], [[], ['closed-model']]);
});

test('under an arrival rate, JMeter delivered one iteration a thread, however many requests each made', () => {
  const samples = steady(30, 6, (_, index) => ({ ms: 10, label: `step ${index % 3}` }));
  const warningsAt = (planned) =>
    runOf(samples, { engine: 'jmeter', threads: 60, facts: { load: { planned } } }).warnings;
  assert.deepEqual(warningsAt(60), []);
  assert.match(warningsAt(100)[0].message, /^40% of the planned load was not delivered/);
});
