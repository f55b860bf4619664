import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildFlame, compareSite, widenToBacklog } from '../../dist/render/common/flame.js';
import { pageData } from '../../dist/render/html/parts/page-data.js';
import { flatRun, reportOf, runOf, steady } from '../analyze/builders.js';

const WHOLE = { fromSeconds: 0, toSeconds: 99 };
const SLEEP = { function: 'Thread.Sleep', file: null, line: null, own: false };
const pay = (line) => ({ function: 'Shop.Pay', file: 'Shop.cs', line, own: true });

/** `lines` maps each line of Shop.Pay to how long it sleeps for each sample that `isServed`, just before its end. */
function sleeping(samples, lines, isServed = ({ error }) => !error) {
  const entries = Object.entries(lines);
  const stacks = {
    frames: [SLEEP, ...entries.map(([line]) => pay(Number(line)))],
    stacks: entries.map((_, index) => ({ frames: [index + 1, 0], activity: 'sleep' })),
    bucketSeconds: 1,
    samples: samples
      .filter(isServed)
      .flatMap(({ at, ms }) => entries.map(([, sleepMs], index) => [Math.floor((at + ms) / 1000), index, sleepMs])),
  };
  return { ...runOf(samples), stacks };
}

const flat = (ms, lines) =>
  sleeping(
    steady(50, 4, () => ({ ms })),
    lines,
  );

/** For each line of the second run: its number, its time for each request, and the first run's. */
function compareLines(before, after, time = WHOLE) {
  const { variants, frames } = pageData(reportOf({ before: [before], after: [after] }));
  const [other, flame] = variants.map(({ runs }) =>
    buildFlame(runs[0].stacks, frames, widenToBacklog(runs[0].stacks, time)),
  );
  return [...flame.root.children.values()]
    .map(({ site }) => ({ line: site.line, ...compareSite(site, flame, other) }))
    .sort((a, b) => a.line - b.line)
    .map(({ line, ms, otherMs, isOfFunction }) => [isOfFunction ? 'all' : line, Math.round(ms), Math.round(otherMs)]);
}

test('a fixed sleep reads the same while a queue builds, while it turns requests away, and while it drains', () => {
  // 100 a second arrive for 6 s, and 40 a second are served. From 4 s on, two in three are refused.
  let served = 0;
  const spike = steady(100, 6, (second, index) =>
    second >= 4 && index % 3 ? { ms: 1, error: 'HTTP 503' } : { ms: 25 * served++ + 100 - 10 * index },
  );
  const run = sleeping(spike, { 7: 100 });
  for (const fromSeconds of [0, 4, 8])
    assert.deepEqual(compareLines(run, run, { fromSeconds, toSeconds: fromSeconds + 3 }), [[7, 100, 100]]);
});

test('it reads the same where the replies leave in batches, seconds after the work', () => {
  const onTime = steady(100, 30, () => ({ ms: 100 }));
  const isHeld = ({ at }) => at >= 10_000 && at < 22_000;
  const batched = onTime.map((one) => (isHeld(one) ? { ...one, ms: 4100 - ((one.at - 10_000) % 4000) } : one));
  const run = { ...runOf(batched), stacks: sleeping(onTime, { 7: 100 }).stacks };
  for (let fromSeconds = 0; fromSeconds < 28; fromSeconds++) {
    const [[, ms]] = compareLines(run, run, { fromSeconds, toSeconds: fromSeconds + 3 });
    assert.ok(ms >= 90 && ms <= 110, `${ms} ms from ${fromSeconds} s`);
  }
});

test('a request that fails after its work was served', () => {
  const samples = steady(50, 4, (_, index) => ({ ms: 100, error: index % 2 ? 'HTTP 500' : '' }));
  const failing = sleeping(samples, { 7: 100 }, () => true);
  assert.deepEqual(compareLines(flat(100, { 7: 100 }), failing), [[7, 100, 100]]);
});

test('each line of a function has its own time, also when an edit has moved it', () => {
  const before = flat(60, { 10: 10, 11: 50 });
  assert.deepEqual(compareLines(before, flat(90, { 11: 40, 12: 50 })), [
    [11, 40, 10],
    [12, 50, 50],
  ]);
  assert.deepEqual(compareLines(before, flat(90, { 10: 10, 11: 50, 15: 30 })).at(-1), [15, 30, 0]);
  assert.deepEqual(compareLines(before, flat(90, { 20: 10, 21: 50, 25: 30 }))[0], ['all', 90, 60]);
});

test('the graph opens on the worse side, against its rival', () => {
  const [quick, slow] = [10, 200].map((ms) => [flat(ms, { 7: ms })]);
  const open = (...given) => pageData(reportOf(...given)).flame;
  assert.deepEqual(open({ quick, slow }), { variant: 1, against: 0 });
  assert.deepEqual(open({ slow, quick }), { variant: 0, against: 1 });
  assert.deepEqual(open({ slow, quick }, { against: { ref: 'main', commit: 'c0ffee' } }), { variant: 1, against: 0 });
  assert.deepEqual(open({ slow }), { variant: 0, against: null });
  const failing = [{ ...flatRun(5, { failing: 40 }), stacks: quick[0].stacks }];
  assert.deepEqual(open({ failing, quick }), { variant: 0, against: 1 });
  const unsampled = [{ ...quick[0], stacks: undefined }];
  assert.equal(open({ unsampled, slow }).whyAlone, 'no other variant has stacks');
});
