import assert from 'node:assert/strict';
import { test } from 'node:test';
import { flatRun, reportOf, runOf, steady } from './builders.js';

const resultOf = (budget, before, after) =>
  reportOf({ before, after }, { budgets: [budget] }).variants[1].budgetResults[0];
const outcomeOf = (...given) => resultOf(...given).outcome;
const runsOf = (...latencies) => latencies.map((ms) => flatRun(ms));

test('over the limit but within the noise of the repeats is unknown, and more repeats settle it', () => {
  const [before, after] = [runsOf(85, 100, 115), runsOf(102, 120, 138)];
  const { outcome, needsMoreRuns } = resultOf('p95<=+10%', before, after);
  assert.deepEqual([outcome, needsMoreRuns], ['unknown', true]);
  const more = (runs) => [...runs, ...runs, ...runs];
  assert.equal(outcomeOf('p95<=+10%', more(before), more(after)), 'missed');
  assert.equal(outcomeOf('p95<=+10%', runsOf(99, 100, 101), runsOf(119, 120, 121)), 'missed');
  assert.equal(outcomeOf('p95<=+10%', before, runsOf(90, 105, 130)), 'met');
});

test('in one short run, a stall is noise and a slowdown is not', () => {
  const run = (msAt) => [runOf(steady(100, 3, (_, index) => ({ ms: msAt(index) + (index % 7) })))];
  const calm = run(() => 20);
  assert.equal(
    outcomeOf(
      'p95<=+10%',
      calm,
      run((index) => (index >= 120 && index < 150 ? 200 : 20)),
    ),
    'unknown',
  );
  assert.equal(
    outcomeOf(
      'p95<=+10%',
      calm,
      run(() => 30),
    ),
    'missed',
  );
  assert.equal(outcomeOf('p95<=+10%', runsOf(0.5), runsOf(0.9)), 'unknown');
});

test('one tick of a clock of whole milliseconds misses no budget, and two do', () => {
  const whole = (ms) => [flatRun(ms, { engine: 'jmeter' })];
  assert.deepEqual(
    [
      [0, 1],
      [4, 5],
      [4, 6],
      [0, 40],
    ].map(([from, to]) => outcomeOf('p95<=+10%', whole(from), whole(to))),
    ['unknown', 'unknown', 'missed', 'missed'],
  );
  assert.notEqual(outcomeOf('p95<=+10%', runsOf(4), runsOf(5)), 'met');
  assert.equal(outcomeOf('p95<-30%', whole(100), whole(100)), 'missed');
});

test('more failures are noise only where the first variant had some too', () => {
  const failing = (every) => [runOf(steady(50, 4, (_, index) => ({ ms: 9, error: index % every ? '' : 'HTTP 500' })))];
  assert.equal(outcomeOf('error-rate<=+1%', failing(50), failing(25)), 'unknown');
  assert.equal(outcomeOf('error-rate<=+1%', failing(50), failing(4)), 'missed');
  assert.equal(outcomeOf('error-rate<=+1%', runsOf(9), failing(50)), 'missed');
});

/** Ten labels, each of whose requests is what `sampleOf(label, turn)` says. */
const labelled = (sampleOf) => [
  runOf(
    steady(100, 10, (_, index) => ({
      label: `L${index % 10}`,
      ms: 50,
      ...sampleOf(index % 10, Math.floor(index / 10)),
    })),
  ),
];
const plain = labelled(() => ({}));

test('a budget on every label is missed by one, by all, and by one that fails', () => {
  const cases = [
    (label) => (label === 3 ? { ms: 100 } : {}),
    () => ({ ms: 70 }),
    (label, turn) => (label === 3 && turn % 4 === 0 ? { error: 'HTTP 500' } : {}),
    (label) => (label === 3 ? { error: 'HTTP 500' } : {}),
  ];
  for (const sampleOf of cases)
    assert.equal(outcomeOf('*:p95<=+25%', plain, labelled(sampleOf)), 'missed', String(sampleOf));
  assert.equal(outcomeOf('*:error-rate<=+1%', plain, labelled(cases[2])), 'missed');
  assert.equal(outcomeOf('*:p95<=+25%', labelled(cases[2]), labelled(cases[2])), 'met');
  assert.notEqual(
    outcomeOf(
      '*:p95<=+25%',
      plain,
      labelled((label) => (label === 3 ? { ms: 64 } : {})),
    ),
    'met',
  );
});

test('a budget on every label names a new label, and does not pass over one that is gone, or new and failing', () => {
  const withNew = (error) => labelled((label, turn) => (label === 3 && turn % 2 ? { label: 'New', error } : {}));
  const { outcome, message } = resultOf('*:p95<=+25%', plain, withNew(''));
  assert.equal(outcome, 'met');
  assert.match(message, /1 label had no figure in before: "New"/);
  assert.equal(outcomeOf('*:p95<=+25%', plain, withNew('HTTP 500')), 'unknown');
  assert.deepEqual(resultOf('*:p95<=+25%', withNew(''), plain), {
    budget: '*:p95<=+25%',
    outcome: 'unknown',
    message: '"New": It had no request, against 50 in before.',
  });
  assert.equal(
    outcomeOf(
      '*:p95<=+25%',
      plain,
      labelled((label) => ({ label: `Other ${label}` })),
    ),
    'unknown',
  );
});

test('a budget on every label is not met while a lone request is over it', () => {
  const withExport = (ms) => labelled((label, turn) => (label === 3 && turn === 50 ? { label: 'Export', ms } : {}));
  assert.deepEqual(
    [140, 400].map((ms) => outcomeOf('*:p95<=+25%', withExport(100), withExport(ms))),
    ['unknown', 'unknown'],
  );
});

test("an absolute budget on a label, or on every one, quotes that label's figure", () => {
  const api = labelled((label) => (label === 3 ? { ms: 700 } : {}));
  const { budgetResults } = reportOf({ api }, { budgets: ['L1:p95<500ms', '*:p50<500ms', '*:p50<1s'] }).variants[0];
  assert.deepEqual(
    budgetResults.map(({ outcome, message }) => `${outcome}: ${message}`),
    [
      'met: p95 was 50 ms, against a limit of 500 ms.',
      'missed: "L3": p50 was 700 ms, against a limit of 500 ms.',
      'met: 10 labels met it. The worst was "L3": p50 was 700 ms, against a limit of 1 s.',
    ],
  );
});

test('an outage is no noise, though the first variant had a stray failure', () => {
  const failing = (fails) => labelled((label, turn) => (fails(label, turn) ? { error: 'HTTP 500' } : {}));
  const stray = failing((label, turn) => label === 0 && turn === 0);
  const isDown = (turn) => turn >= 40 && turn < 60;
  assert.equal(
    outcomeOf(
      'error-rate<=+1%',
      stray,
      failing((_, turn) => isDown(turn)),
    ),
    'missed',
  );
  const ofOne = failing((label, turn) => label === 3 && isDown(turn));
  assert.equal(outcomeOf('*:error-rate<=+1%', stray, ofOne), 'missed');
  assert.notEqual(
    outcomeOf(
      '*:error-rate<=+1%',
      failing((label, turn) => label !== 3 && turn % 25 === 0),
      ofOne,
    ),
    'met',
  );
});

test('a budget on every label is not met by one that was slow for a while', () => {
  const run = (slowMs) => [
    runOf(
      steady(40, 120, (_, index) => ({
        label: `L${index % 8}`,
        ms: (index % 8 === 3 && index >= 2000 && index < 2400 ? slowMs : 100) + (index % 37),
      })),
    ),
  ];
  assert.notEqual(outcomeOf('*:p95<=+25%', run(100), run(300)), 'met');
});

test('throughput in one short run each is held against its own spread, of which a ramp is no part', () => {
  const run = (...rates) => [
    runOf(
      rates.flatMap((rate, second) =>
        Array.from({ length: rate }, (_, at) => ({ at: 1000 * (second + at / rate), ms: 1 })),
      ),
    ),
  ];
  assert.equal(outcomeOf('throughput>-5%', run(100, 130, 80, 120, 100), run(100, 80, 115, 85, 100)), 'unknown');
  assert.equal(outcomeOf('throughput>-5%', run(100, 100, 101, 100, 100), run(70, 70, 71, 70, 70)), 'missed');
  const ramp = (step) => run(...Array.from({ length: 30 }, (_, second) => step * (second + 1)));
  assert.equal(outcomeOf('throughput>-5%', ramp(10), ramp(7)), 'missed');
});
