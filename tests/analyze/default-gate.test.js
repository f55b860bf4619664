import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { flatRun, reportOf, runOf, steady } from './builders.js';
import { changes, machines, simulate } from './simulated.js';

/** 400 requests to four labels, of which Pay's take `payMs`. */
function runAt(ms, payMs = ms, { fields = () => ({}), ...options } = {}) {
  const sampleAt = (_, index) => {
    const label = ['Home', 'Cart', 'Help', 'Pay'][index % 4];
    return { label, ms: (label === 'Pay' ? payMs : ms) * (1 + (index % 7) / 50), ...fields(label, index) };
  };
  return runOf(steady(100, 4, sampleAt), options);
}
const numbered = (runs) => runs.map((run, index) => ({ ...run, repeat: index + 1 }));
const runsAt = (...latencies) => latencies.map((ms) => runAt(ms));
const against = (before, after, rounds, budgets) =>
  reportOf(
    { main: numbered(before), tree: numbered(after) },
    { against: { ref: 'main', commit: '' }, rounds, budgets },
  );
const outcomeOf = (...given) => against(...given).variants[1].budget;
const untilDecided = { paired: 'together', most: 30 };

test('a pass says how large a slowdown it could have missed', () => {
  const [{ outcome, message, couldHaveMissed }] = against(runsAt(50), runsAt(51)).variants[1].budgetResults;
  assert.equal(outcome, 'met');
  assert.match(message, /could have missed \+2\d% in p50/);
  assert.ok(couldHaveMissed.ratio > 1.2 && couldHaveMissed.ratio < 1.5);
});

test('runs that scatter too much to show a slowdown do not pass, and ask for more', () => {
  const report = against(runsAt(50, 50, 50), runsAt(50, 30, 80), untilDecided);
  assert.deepEqual([report.variants[1].budget, isSettled(report)], ['unknown', false]);
});

test("a user's limit ends the rounds only when a far larger change is ruled out", () => {
  const [before, after] = [runsAt(50, 50, 50), runsAt(50, 30, 80)];
  assert.equal(outcomeOf(before, after, untilDecided, ['p95<+10%']), 'unknown');
  assert.equal(outcomeOf(before, after, { paired: 'together' }, ['p95<+10%']), 'met');
  assert.equal(outcomeOf(before, before, untilDecided, ['p95<+10%']), 'met');
});

test('two rounds decide a plain case, and one decides nothing while more can follow', () => {
  assert.equal(outcomeOf(runsAt(5, 6), runsAt(100, 105), untilDecided), 'missed');
  assert.equal(outcomeOf(runsAt(50, 52), runsAt(51, 50), { paired: 'in-turn' }), 'met');
  assert.equal(outcomeOf(runsAt(50, 52), [runAt(51, 100), runAt(50, 99)], { paired: 'in-turn' }), 'missed');
  for (const ms of [5, 100]) assert.equal(isSettled(against(runsAt(5), runsAt(ms), untilDecided)), false);
});

test('two repeats that are fifty times apart have a winner, though one of them was cold', () => {
  for (const rounds of [undefined, { paired: 'in-turn' }])
    assert.equal(against(runsAt(72, 15), runsAt(1600, 1700), rounds).verdict.winner, 'main');
});

test('what more rounds cannot mend is settled', () => {
  const gone = runAt(50, 50, { fields: (label) => label === 'Pay' && { label: 'Home' } });
  const report = against(runsAt(50, 50, 50), [gone, gone, gone], untilDecided);
  assert.deepEqual([report.variants[1].budget, isSettled(report)], ['unknown', true]);
  assert.deepEqual(
    report.findings.map(({ kind, label }) => [kind, label]),
    [['label-gone', 'Pay']],
  );
});

test('a cold first run decides nothing, on either side', () => {
  const [cold, warm, slower] = [runsAt(72, 15, 17), runsAt(16, 15, 17), runsAt(32, 30, 33)];
  for (const rounds of [undefined, { paired: 'in-turn' }]) {
    for (const [before, after] of [
      [cold, warm],
      [warm, cold],
    ]) {
      const { variants, findings, verdict } = against(before, after, rounds);
      assert.deepEqual([variants[1].budget, findings, verdict.winner], ['met', [], null]);
      assert.equal(outcomeOf(before.slice(0, 2), after.slice(0, 2), rounds), 'unknown');
    }
    assert.equal(outcomeOf(cold, slower, rounds), 'missed');
  }
});

test('a slower tail alone fails', () => {
  const tail = runAt(50, 50, { fields: (label, index) => label === 'Pay' && index % 24 === 3 && { ms: 500 } });
  assert.equal(outcomeOf(runsAt(50, 50, 50), [tail, tail, tail], untilDecided), 'missed');
});

test('rounding and tiny latencies fail nothing, and hide no large slowdown', () => {
  const whole = (ms) => [0, 1, 2].map(() => runAt(0, 0, { engine: 'jmeter', fields: () => ({ ms }) }));
  const pairs = [
    [0, 1],
    [1, 2],
    [2, 3],
    [1, 5],
    [0, 20],
  ];
  assert.deepEqual(
    pairs.map(([from, to]) => outcomeOf(whole(from), whole(to))),
    ['met', 'met', 'met', 'missed', 'missed'],
  );
  assert.deepEqual(
    [0.4, 0.9, 3].map((ms) => outcomeOf(runsAt(0.2), runsAt(ms))),
    ['met', 'unknown', 'missed'],
  );
});

test('a stray failure passes, and a label that fails does not', () => {
  const failing = (every) => [runAt(50, 50, { fields: (_, index) => index % every === 3 && { error: 'HTTP 500' } })];
  assert.deepEqual(
    [400, 40].map((every) => outcomeOf(runsAt(50), failing(every))),
    ['met', 'missed'],
  );
});

test('a rare label passes on its figure, unless that doubled', () => {
  const withLogin = (ms) => [runAt(50, 50, { fields: (_, index) => index === 0 && { label: 'Login', ms } })];
  assert.deepEqual(
    [130, 250].map((ms) => outcomeOf(withLogin(100), withLogin(ms))),
    ['met', 'unknown'],
  );
});

// `node bench/simulate.js` gives the rates of the manual, from more batches.
test('beside busy neighbours, rounds pass equal code and catch a label that is 40% slower', (t) => {
  const design = { service: machines.noisy, ...untilDecided };
  const [equal, slower] = [changes.none, changes.slower(1.4)].map((change) => simulate({ ...design, change }, 20, 101));
  t.diagnostic(JSON.stringify({ equal, slower }));
  assert.ok(equal.met >= 0.95 && equal.missed === 0 && slower.missed >= 0.9);
  assert.ok(equal.rounds <= 12 && slower.rounds <= 12);
});

test('with one run each on a quiet machine, equal services never fail and mostly pass, and a doubling never passes', (t) => {
  const design = { service: { ...machines.quiet, requests: [400, 200, 200, 100] }, repeat: 1 };
  const [equal, doubled] = [changes.none, changes.slower(2)].map((change) => simulate({ ...design, change }, 40, 102));
  t.diagnostic(JSON.stringify({ equal, doubled }));
  assert.ok(equal.missed === 0 && equal.met >= 0.7 && doubled.met === 0 && doubled.missed >= 0.8);
});

const labelledRuns = (count, sampleOf, perSecond = 40) =>
  Array.from({ length: count }, (_, index) =>
    runOf(
      steady(perSecond, 4, (_, at) => sampleOf(index + 1, at)),
      { repeat: index + 1 },
    ),
  );
const againstMain = (main, tree, options) =>
  reportOf(
    { main, tree },
    { against: { ref: 'main', commit: '' }, rounds: { paired: 'together', most: 10 }, ...options },
  ).variants[1];

test('a slowdown in some rounds only does not pass, whether in one of them or in the slower requests', () => {
  const main = labelledRuns(8, (_, at) => ({ ms: 20 + (at % 5) }));
  const slowIn = (isSlow, factor) =>
    labelledRuns(8, (round, at) => ({ ms: (20 + (at % 5)) * (isSlow(round, at) ? factor : 1) }));
  assert.equal(againstMain(main, main).budget, 'met');
  assert.equal(
    againstMain(
      main,
      slowIn((round) => round === 4, 10),
    ).budget,
    'unknown',
  );
  assert.equal(
    againstMain(
      main,
      slowIn((round, at) => round % 2 && at % 10 < 7, 1.7),
    ).budget,
    'unknown',
  );
  assert.match(
    againstMain(
      main,
      slowIn((round) => round === 1, 10),
    ).budgetResults[0].message,
    /first run .* is left out/,
  );
});

test('stalls in three requests of a hundred fail the gate', () => {
  const runs = (stallMs) => labelledRuns(3, (_, at) => ({ ms: at % 33 ? 20 + (at % 5) : stallMs }), 300);
  assert.equal(againstMain(runs(24), runs(5000)).budget, 'missed');
});

test('a limit is not met while the medians of the runs are over it', () => {
  const flat = (...values) => values.map((ms) => flatRun(ms));
  const { budget } = reportOf({ a: flat(100, 100, 100), b: flat(115, 92, 115) }, { budgets: ['p95<+10%'] }).variants[1];
  assert.equal(budget, 'unknown');
});

test('a baseline in which every request failed lets nothing pass, and one of a single run ends the rounds at three', () => {
  const judged = (before, runs) =>
    reportOf({ api: runs }, { baseline: reportOf({ api: [before] }), rounds: { most: 50 } });
  assert.equal(judged(flatRun(5, { failing: 100 }), [flatRun(900), flatRun(900)]).variants[0].budget, 'unknown');
  const open = (count) =>
    judged(
      flatRun(100),
      Array.from({ length: count }, (_, index) => flatRun(index % 2 ? 90 : 170)),
    );
  assert.deepEqual([isSettled(open(2)), isSettled(open(3))], [false, true]);
});

test('medians of two milliseconds that agree by luck do not pass while their interval is wide', () => {
  const runs = (...medians) => labelledRuns(4, (round, at) => ({ ms: medians[round - 1] + (at % 5) / 50 }));
  assert.equal(againstMain(runs(2, 2, 2, 2), runs(2, 2.1, 1.9, 2)).budget, 'met');
  assert.equal(againstMain(runs(2, 2, 2, 2), runs(4, 1, 1, 4)).budget, 'unknown');
});
