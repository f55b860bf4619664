import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { report } from '../../dist/index.js';
import { bySecond, normal, reportOf, runOf, seeded, steady } from './builders.js';
import { designs, found, saysNoRise, simulated } from './simulated-course.js';

const reportOfCase = (name) => report([fileURLToPath(new URL(`../fixtures/cases/${name}.jtl`, import.meta.url))]);
const near = (value, wanted, margin) => assert.ok(Math.abs(value - wanted) <= margin, `${value} is not near ${wanted}`);
const seconds = 120;

// SIMULATED_RUNS=500 gives the rates in docs/performance.md. The constants were chosen on seeds from 10,001 on.
const runs = Number(process.env.SIMULATED_RUNS ?? 20);

for (const [name, wanted, design] of designs) {
  test(`${name} gives ${wanted ? `"${wanted}" alone` : 'nothing'} in most simulated runs`, (context) => {
    const results = Array.from({ length: runs }, (_, seed) => {
      const run = simulated(seed + 1, design);
      return { episodes: found(run), saysNoRise: saysNoRise(run) };
    });
    const wrong = results.map(({ episodes }) => episodes).filter((episodes) => episodes !== wanted);
    const allClear = results.filter((result) => result.saysNoRise).length;
    const others = JSON.stringify([...new Set(wrong)]);
    context.diagnostic(`right in ${runs - wrong.length} of ${runs}, else ${others}; "no lasting rise" in ${allClear}`);
    const mostWrong = wanted === 'drift Checkout' ? 0.5 : wanted ? 0.2 : 0.05;
    assert.ok(wrong.length <= mostWrong * runs, JSON.stringify(wrong));
    if (wanted.startsWith('drift') || design.change?.(1) > 2) assert.equal(allClear, 0);
  });
}

test('a rise that all labels show is none of theirs, and begins when it did', async () => {
  const [{ kind, label, spans, headline }, ...others] = (await reportOfCase('drift-of-all')).findings;
  assert.deepEqual([kind, label, others], ['drift', null, []]);
  near(spans[0].fromSeconds, 5400, 240);
  assert.match(headline, /^Latency drifted up from 1 h (2[6-9]|3[0-4]) min/);
});

test('a median that rises by 45% over a soak has drifted', async () => {
  const { findings, variants } = await reportOfCase('drift-45-percent');
  assert.deepEqual(
    findings.map(({ kind }) => kind),
    ['drift'],
  );
  near(findings[0].course.to / findings[0].course.from, 1.45, 0.07);
  assert.ok(!saysNoRise(variants[0].runs[0]));
});

test('"no lasting rise" is said only where one would have been found', () => {
  const calm = { seconds: 600, wander: 0.02 };
  assert.ok(saysNoRise(simulated(1, calm)));
  for (const [why, design] of Object.entries({
    short: { seconds: 10 },
    sparse: { rateAt: () => 0.05 },
    noisy: { wander: 0.3, memorySeconds: 60 },
    'a rising load': { rateAt: (at) => 5 + 30 * at },
    'a rise in the warm-up': { change: (at) => (at > 0.04 ? 1.4 : 1) },
    'a small rise': { change: (at) => 1 + 0.15 * at },
    'a rise in one label': { change: (at, label) => (label === 'Cart' ? 1 + at / 3 : 1) },
  }))
    assert.ok(!saysNoRise(simulated(1, { ...calm, ...design })), why);
});

test('a drift is found beside a slow spell, after a long warm-up, and where it thins out a bare closed load', () => {
  const soak = { seconds: 1800, wander: 0.05, rateAt: () => 5 };
  const spell = (at) => (1 + at / 2) * (at > 0.4 && at < 0.45 ? 30 : 1);
  assert.equal(found(simulated(1, { ...soak, change: spell })), 'drift,tail-rise');
  assert.equal(found(simulated(1, { ...soak, change: (at) => 1 + at / 2 + 2 * Math.exp(-at * 20) })), 'drift');
  const late = (at) => 1 + 4 * Math.max(0, at - 0.75);
  assert.equal(found(simulated(1, { ...soak, change: late, rateAt: (at) => 10 / late(at) })), 'drift');
});

test('a drift of quick and slow labels together is told by figures that show it', () => {
  const samples = steady(10, 600, (second, index) => {
    const isQuick = index % 10 < (second < 300 ? 4 : 6);
    return { label: isQuick ? 'Quick' : 'Slow', ms: (isQuick ? 20 : 900) * (1 + second / 600) };
  });
  const [{ label, course }] = runOf(samples).episodes;
  assert.equal(label, null);
  near(course.to / course.from, 1.85, 0.1);
  assert.ok(course.of);
});

test('two labels that fail together are both named, and the third is not', () => {
  const change = (at, label) => (at > 0.5 && at < 0.6 && label !== 'Cart' ? 'fails' : 1);
  assert.deepEqual(found(simulated(1, { change })).split(',').sort(), [
    'failure-stretch Checkout',
    'failure-stretch Search',
  ]);
});

test('a soak whose latency triples says so, and nothing says that all is well', async () => {
  const { findings, verdict, validity, variants } = await reportOfCase('soak-drift');
  const [{ kind, course, spans, headline }, ...others] = findings;
  assert.deepEqual([kind, others], ['drift', []]);
  near(course.from, 100, 15);
  near(course.to, 300, 20);
  near(spans[0].toSeconds - spans[0].fromSeconds, 7200, 300);
  assert.ok(verdict.text.startsWith(headline));
  assert.doesNotMatch(
    validity.text + JSON.stringify(variants[0].runs[0].diagnoses),
    /no (problem|bottleneck|lasting rise)/i,
  );
});

test('a tail that rises for three minutes is given with when and how much', async () => {
  const [{ kind, course, spans }, ...others] = (await reportOfCase('tail-rise')).findings;
  assert.deepEqual([kind, others], ['tail-rise', []]);
  near(spans[0].fromSeconds, 270, 5);
  near(spans[0].toSeconds, 450, 5);
  near(course.slow.share, 1 / 8, 0.02);
  near(course.slow.medianMs, 2500, 150);
});

test('two outages are one finding with both spans, which counts the runs that had it', () => {
  const change = (at) => ((at >= 0.25 && at < 0.3) || (at >= 0.75 && at < 0.85) ? 'fails' : 1);
  const { findings } = reportOf({ api: [simulated(1, { change })] });
  assert.deepEqual(findings[0].spans, [
    { fromSeconds: 30, toSeconds: 36 },
    { fromSeconds: 90, toSeconds: 102 },
  ]);
  assert.match(findings[0].headline, /^Requests failed from 90 s to 102 s: \S+ of those sent then.*worst of 2/);
  assert.match(reportOf({ api: [simulated(1, { change }), simulated(2)] }).findings[0].headline, /in 1 of 2 runs/);
});

test('drift is found after a ramp, and where it slows the users or adds to them', () => {
  const change = (progress) => 1 + 2 * progress;
  assert.equal(found(simulated(1, { change, rateAt: (at) => Math.min(2 + seconds * at, 25) })), 'drift');
  const users = bySecond(Array(seconds).fill(8));
  const rateAt = (at) => 40 / change(at);
  assert.equal(found(simulated(1, { change, rateAt, users, loadModel: 'closed' })), 'drift');
  assert.equal(found(simulated(1, { change, rateAt })), 'drift');
  const busy = bySecond(Array.from({ length: seconds }, (_, second) => Math.round(4 * change(second / seconds))));
  assert.equal(found(simulated(1, { change, users: busy })), 'drift');
});

test('over repeats, drift has to show in most runs', () => {
  const [drifting, calm] = [simulated(1, { change: (progress) => 1 + 2 * progress }), simulated(2)];
  assert.deepEqual(reportOf({ api: [drifting, calm, calm] }).findings, []);
  assert.match(reportOf({ api: [drifting, { ...drifting }, calm] }).findings[0].headline, /drifted.*in 2 of 3 runs/);
});

test('a few failures stand out where no other request fails', () => {
  const fails = (index) => index > 3000 && index < 4500 && index % 40 === 0;
  const samples = steady(50, 120, (_, index) => ({ ms: 50, ...(fails(index) && { error: 'HTTP 500' }) }));
  assert.equal(found(runOf(samples)), 'failure-stretch');
});

test('a slow label that starts late is no drift', () => {
  const samples = Array.from({ length: 2000 }, (_, index) => ({
    at: index * 50,
    ...(index < 1000 ? { label: 'Browse', ms: 50 } : { label: 'Export', ms: 900 }),
  }));
  assert.equal(found(runOf(samples)), '');
});

test('a step up that lasts is drift, in one label of forty', () => {
  const random = seeded(1);
  const samples = Array.from({ length: 12_000 }, (_, index) => ({
    at: index * 10,
    label: `L${index % 40}`,
    ms: 20 * Math.exp(0.3 * normal(random)) * (index % 40 === 7 && index > 6000 ? 2.5 : 1),
  }));
  assert.equal(found(runOf(samples)), 'drift L7');
});

/** Ten minutes at six labels, whose requests `change(second, random)` alters. */
function longRun(seed, change) {
  const random = seeded(seed * 7919);
  return runOf(
    Array.from({ length: 4800 }, (_, index) => ({
      at: index * 125,
      label: `L${Math.min(5, (index % 11) >> 1)}`,
      ms: 50 * Math.exp(0.25 * normal(random)),
      ...change(index / 8, random),
    })),
  );
}
const between = (from, to, share, fields) => (second, random) =>
  second >= from && second < to && random() < share && fields;

test('what hits every label is blamed on none', () => {
  for (let seed = 1; seed <= 5; seed++) {
    assert.equal(found(longRun(seed, between(200, 230, 0.4, { error: 'HTTP 500' }))), 'failure-stretch');
    assert.equal(found(longRun(seed, between(200, 300, 0.15, { ms: 3000 }))), 'tail-rise');
  }
});

test('a slow tail is found when it starts early, lasts for most of the run, or is thin', () => {
  for (const [from, to, share] of [
    [20, 120, 0.15],
    [100, 550, 0.15],
    [200, 400, 0.04],
  ]) {
    const run = longRun(1, between(from, to, share, { ms: 3000 }));
    assert.equal(found(run), 'tail-rise');
    near(run.episodes[0].fromSeconds, from, 15);
    near(run.episodes.at(-1).toSeconds, to, 15);
  }
});

test('"no lasting rise" stands over no climb of the slower requests, nor over a late step', () => {
  const says = (slowMs, factor) => {
    const sampleAt = (seconds, index) => ({
      ms: (index % 5 ? 20 : slowMs(seconds / 1200)) * factor(seconds / 1200) * (1 + (index % 7) / 50),
    });
    return saysNoRise(runOf(steady(10, 1200, sampleAt)));
  };
  assert.equal(
    says(
      () => 400,
      () => 1,
    ),
    true,
  );
  assert.equal(
    says(
      (part) => 400 + 360 * part,
      () => 1,
    ),
    false,
  );
  assert.equal(
    says(
      () => 400,
      (part) => (part > 0.96 ? 1.8 : 1),
    ),
    false,
  );
});
