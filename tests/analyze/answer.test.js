import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { report } from '../../dist/index.js';
import { reportSchema } from '../../dist/model/report.js';
import { everySecond, flatRun, readFirstScreen, reportOf, runOf, steady } from './builders.js';

const budgets = ['p95<500ms'];
const caseFile = (name) => fileURLToPath(new URL(`../fixtures/cases/${name}.jtl`, import.meta.url));
const textOf = (variants, options) => reportSchema.parse(reportOf(variants, { budgets, ...options })).verdict.text;
const asking = (kind, subject, ...runs) => ({ asked: { kind, subject }, runs });
const shop = (checkoutMs, options) =>
  runOf(
    steady(100, 10, (_, index) => (index % 25 ? { ms: 400 + (index % 7) } : { ms: checkoutMs, label: 'Checkout' })),
    options,
  );

test('a remedy is answered first, by what it did', () => {
  const answerTo = (before, run) => textOf({ plain: [flatRun(before)], tried: asking('remedy', 'A cache', run) });
  for (const [before, run, answer] of [
    [900, flatRun(100), 'is enough: p95 goes from 900 ms to 100 ms.'],
    [400, flatRun(100), 'helps: p95 goes from 400 ms to 100 ms'],
    [2000, flatRun(900), 'helps, but not enough: p95 goes from 2 s to 900 ms.'],
    [
      900,
      flatRun(880),
      'does not clearly help, and saves at most 22%: p95 goes from 900 ms to 880 ms. Every variant misses the budget',
    ],
    [100, flatRun(900), 'makes it worse: p95 goes from 100 ms to 900 ms.'],
    [
      400,
      flatRun(5, { failing: 30 }),
      'makes it worse: p95 goes from 400 ms to 5 ms. tried failed 30% of its requests',
    ],
    [400, flatRun(5, { failing: 2 }), 'cannot be judged: p95 goes from 400 ms to 5 ms. tried failed 2%'],
  ]) {
    const text = answerTo(before, run);
    assert.ok(text.startsWith(`A cache ${answer}`), text);
    assert.match(text, /rests on one run/);
  }
  assert.match(answerTo(400, flatRun(5, { failing: 100 })), /^plain holds up best.*tried falls behind/);
});

test('a remedy that misses a budget which others meet is not enough, whether or not it gains a little', () => {
  const answerTo = (ms) =>
    textOf({ a: [flatRun(2000)], b: [flatRun(101)], c: asking('remedy', 'C', flatRun(ms)), d: [flatRun(100)] });
  const rest = ' b holds up, with p95 101 ms. The comparison rests on one run.';
  const opening = 'C is not enough: it misses the budget, with p95';
  assert.equal(answerTo(1900), `${opening} 1.9 s against 2 s in a, and shows no clear gain.${rest}`);
  assert.equal(answerTo(1000), `${opening} 1 s against 2 s in a.${rest}`);
});

test('a cost is given by its size or else its bound, and in work items', () => {
  const spending = (ms, items) =>
    flatRun(ms, {
      readings: everySecond(5, (second) => ({ cpuSeconds: second / 4, completedWorkItems: second * 50 * items })),
    });
  const costs = (ms) => ({
    Sleep: [spending(10, 1)],
    One: asking('cost', 'Await', spending(9, 2)),
    Two: asking('cost', 'Await', spending(ms, 3)),
  });
  assert.match(
    textOf(costs(11)),
    /^Await adds at most 13% to p95 latency in One and at most 39% in Two\..* A request takes 1\.0 work items in Sleep and 3\.0 in Two/,
  );
  assert.match(textOf(costs(20)), /^Await adds 100% to p95 latency in Two and at most 13% in One\./);
  const failing = { Sleep: [flatRun(10)], One: asking('cost', 'Await', flatRun(5, { failing: 30 })) };
  assert.match(textOf(failing), /^Await adds an unknown amount to p95 latency\. One failed 30%/);
});

/** A spike whose queue grows to `peakMs` and is gone again. */
function spiked(peakMs, repeat) {
  const ratePoints = [0, 100, 0].map((perSecond, index) => ({ atSeconds: 5 * index, perSecond }));
  const samples = steady(50, 10, (_, index) => ({ ms: 10 + peakMs * Math.sin((Math.PI * index) / 500) ** 4 }));
  return runOf(samples, { repeat, facts: { load: { ratePoints } } });
}

test("with five pairs, their scatter and not the spike's own shape is the noise", () => {
  const answerTo = (pairs, factors) => {
    const drift = [1, 1.3, 0.8, 1.1, 0.9].slice(0, pairs);
    const runs = (scale) => drift.map((slowness, index) => spiked(1000 * slowness * scale(index), index + 1));
    const variants = {
      Sleep: runs(() => 1),
      One: { asked: { kind: 'cost', subject: 'Await' }, runs: runs((index) => factors[index]) },
      Value: { asked: { kind: 'remedy', subject: 'ValueTask', versus: 'One' }, runs: runs((index) => factors[index]) },
    };
    return textOf(variants, { metric: 'mean', budgets: [], rounds: { paired: 'in-turn' } });
  };
  const alike = [1.4, 1.45, 1.35, 1.4, 1.42];
  assert.match(
    answerTo(5, alike),
    /^Await adds 39% to mean latency\. ValueTask does not clearly help, and saves at most \d+%\.$/,
  );
  assert.match(answerTo(3, alike), /^Await adds at most/);
  assert.match(answerTo(5, [1.4, 2.2, 0.9, 1.1, 1.8]), /^Await adds at most/);
});

test('without a question, what sets the variants apart comes before the tie, and each name has its figure', () => {
  assert.equal(
    textOf({ slow: [flatRun(7350)], a: [flatRun(113)], b: [flatRun(107)] }),
    'a (p95 113 ms) and b (107 ms) lead, and cannot be ranked on one run. ' +
      'slow falls behind and misses the budget, with p95 7.35 s (68.7 times as high, on one run). a and b meet the budget.',
  );
});

test('the label that changed opens the verdict, though the totals are alike', async () => {
  const { verdict } = await report([`before=${caseFile('endpoint-before')}`, `after=${caseFile('endpoint-after')}`]);
  assert.match(
    verdict.text,
    /^Checkout is (3\.9|4)\S* times slower in after than in before, on one run\. Over all requests, p95 is \d+ ms in before/,
  );
  const baseline = reportOf({ api: [shop(50)] });
  assert.match(textOf({ api: [shop(200)] }, { baseline }), /^Checkout is 4 times slower, on one run\./);
});

test('a lone run names its slowest label', () => {
  assert.match(textOf({ api: [shop(900)] }), /The slowest label is Checkout, with p95 900 ms\.$/);
});

test('no label is called the slowest beside a variant that was not judged', () => {
  const crashing = [shop(2000, { facts: { status: 'partial', problem: 'The server exited.' } })];
  assert.match(textOf({ api: [shop(900)], crashing }), /requests\. crashing has no complete run\.$/);
});

test('a miss is given with its own figure, and heavy failures before the latency of the rest', () => {
  assert.match(
    textOf({ api: [shop(900)] }, { budgets: ['Checkout:p95<500ms'] }),
    /^api misses Checkout:p95<500ms: p95 was 900 ms.* api had p95 406 ms/,
  );
  assert.match(
    readFirstScreen(reportOf({ api: [flatRun(20, { failing: 79 })] })),
    /^api had 79% failures in 100 requests, and p95 20 ms for the rest\..*\nWhy: The commonest error is "HTTP 503"/,
  );
});

test('the verdict says how many labels changed, which one is broken, and why a tie misses its budget', () => {
  const labelled = (ms) => [runOf(steady(90, 10, (_, index) => ({ label: `L${index % 3}`, ms: ms + (index % 7) })))];
  assert.match(textOf({ a: labelled(20), b: labelled(200) }), /^L\d is .* Another 2 labels are slower too\./);
  const broken = runOf(
    steady(100, 10, (_, index) => ({ ms: 10, ...(index % 125 === 0 && { label: 'Pay', error: 'HTTP 500' }) })),
  );
  assert.match(textOf({ api: [broken] }), /100% of Pay failed\./);
  const tie = { a: [shop(900)], b: [shop(900)] };
  assert.match(textOf(tie, { budgets: ['Checkout:p95<500ms'] }), /a misses Checkout:p95<500ms: p95 was 900 ms/);
  assert.match(textOf(tie, { budgets: ['Gone:p95<500ms'] }), /a cannot be judged on Gone:p95<500ms: /);
});

test('against a ref, the verdict says slower or faster only when the runs do', () => {
  const against = { ref: 'main', commit: 'abc' };
  const answerTo = (run) => textOf({ main: [shop(50)], 'Working tree': [run] }, { against });
  assert.match(answerTo(shop(200)), /^Checkout is 4 times slower/);
  assert.match(answerTo(shop(50)), /^No slowdown was found: p95 is 406 ms, against 406 ms in main, on one run\.$/);
  assert.match(
    textOf({ main: [flatRun(400)], 'Working tree': [flatRun(100)] }, { against }),
    /^No slowdown was found: .* home is 4 times faster/,
  );
});

/** One core's server behind a growing backlog, on a machine of two. */
function backlogged(cores, otherCores, repeat = 1) {
  const samples = steady(100, 10, (_, index) => ({ ms: 10 + index * (10 / cores - 9 + repeat / 100) }));
  const readings = everySecond(40, (second) => ({ processors: 1, cpuSeconds: second * cores, queue: 50 }));
  const cpu = everySecond(40, () => ({ generatorCores: 0.2, machineCores: 0.2 + cores + otherCores }));
  return runOf(samples, { readings, facts: { cpu } });
}

test('no winner is named when one server was given more of the machine', () => {
  for (const repeats of [[1], [1, 2, 3]]) {
    const runs = (cores) => repeats.map((repeat) => backlogged(cores, 1.8 - cores, repeat));
    const { verdict, comparisons, findings } = reportOf({ a: runs(0.45), b: runs(0.48), c: runs(0.82) });
    assert.equal(verdict.winner, null);
    assert.match(
      verdict.text,
      /cannot be ranked\. The machine could explain .* c got 0\.82 cores where a .* got 0\.4\d/,
    );
    assert.notEqual(comparisons[1].verdict, 'better');
    assert.ok(!findings.some(({ variant, change }) => variant === 'c' && change));
  }
  assert.equal(reportOf({ a: [backlogged(0.88, 0)], b: [backlogged(1, 0)] }).verdict.winner, 'b');
});

test('a machine that was crowded for one variant alone explains a small difference, and not a large one', () => {
  const on = (machineCores, ms) =>
    flatRun(ms, {
      facts: { cpu: everySecond(5, () => ({ generatorCores: 0.1, machineCores })) },
      readings: everySecond(5, (second) => ({ cpuSeconds: second / 10 })),
    });
  const winnerOf = (slow, quick) => reportOf({ slow: [slow], quick: [quick] }).verdict.winner;
  assert.equal(winnerOf(on(2, 15), on(0.5, 10)), null);
  assert.equal(winnerOf(on(2, 150), on(0.5, 10)), 'quick');
  assert.equal(winnerOf(on(0.5, 15), on(2, 10)), 'quick');
});
