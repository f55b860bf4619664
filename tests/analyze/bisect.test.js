import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { analyzeBatch } from '../../dist/analyze/batch/report.js';
import { describeEffect } from '../../dist/analyze/bisect-effect.js';
import { findSymptom, placeCommit, searchCommits } from '../../dist/analyze/bisect.js';
import { summarize } from '../../dist/render/common/summary.js';
import { batchOf, flatRun, reportOf, runOf, steady } from './builders.js';

const numbered = (count) => [...Array(count).keys()];
const exactly = (value) => ({ value, interval: [value] });

test('the suspects are the culprit and the commits around it that cannot be run, and no other', async () => {
  const history = fc.integer({ min: 1, max: 60 }).chain((count) => {
    const commit = fc.nat(count - 1);
    return fc.record({ count: fc.constant(count), culprit: commit, broken: fc.array(commit, { maxLength: 8 }) });
  });
  const property = fc.asyncProperty(history, async ({ count, culprit, broken }) => {
    const tried = [];
    const { suspects } = await searchCommits(numbered(count), async (commit) => {
      tried.push(commit);
      return broken.includes(commit) ? undefined : exactly(commit < culprit ? 1 : 0);
    });
    let [first, last] = [culprit, culprit];
    while (broken.includes(first - 1)) first--;
    while (broken.includes(last) && last < count - 1) last++;
    assert.deepEqual(suspects, numbered(last + 1).slice(first));
    assert.ok(tried.length <= Math.ceil(Math.log2(count)) + broken.length + Math.sign(broken.length), String(tried));
  });
  await fc.assert(property, { seed: 20, numRuns: 500 });
});

test('a noisy machine ends the search early, with all that is still suspect', async () => {
  let tries = 0;
  const { suspects } = await searchCommits(numbered(40), async () => (tries++, { value: 0.6, interval: [0.2, 0.9] }));
  assert.deepEqual([suspects.length, tries], [40, 3]);
});

test('a slowdown that every commit adds to is not laid on one', async () => {
  const { suspects, share } = await searchCommits(numbered(9), async (commit) => exactly(1 - (commit + 1) / 9));
  const found = { share, suspects: suspects.map((at) => ({ commit: `${at}`.repeat(40), subject: 'Add a field' })) };
  const against = { ref: 'main', commit: 'abc', bisect: found };
  const { verdict } = reportOf({ main: [flatRun(10)], 'Working tree': [flatRun(90)] }, { against });
  assert.match(verdict.text, /^Commit 4444444 "Add a field" .* only about 11% of the change since main\./);
});

test('a small later slowdown is not taken for the large one', () => {
  const comparing = (from, to) => {
    const interval = [0.95, 1.05].map((factor) => (factor * to) / from);
    const changes = [
      { metric: 'p50', counting: 'headline', from, to, interval, verdict: to > from ? 'worse' : 'unclear' },
    ];
    const variants = ['old', 'new'].map((name) => ({ name, skipped: null, runs: [], budgetResults: [] }));
    const findings = [{ label: 'List', change: { metric: 'p50' } }];
    return { variants, findings, warnings: [], comparisons: [{ changes: [], labels: [{ name: 'List', changes }] }] };
  };
  const symptom = findSymptom(comparing(10, 130));
  const places = [10, 36, 100, 130].map((ms) => placeCommit(symptom(comparing(ms, 130))));
  assert.deepEqual(places, ['before', 'unclear', 'after', 'after']);
  assert.equal(findSymptom(comparing(10, 10)), undefined);
});

test('a missed check without a figure places a commit too, unless the ref misses it as well', () => {
  const judged = (...outcomes) => ({
    ...{ warnings: [], comparisons: [] },
    variants: outcomes.map((outcome) => ({
      skipped: null,
      runs: [],
      budgetResults: outcome ? [{ budget: 'b', outcome }] : [],
    })),
  });
  const place = (first, step) => placeCommit(findSymptom(judged(...first))(judged(...step)));
  const [relative, absolute] = [
    [null, 'missed'],
    ['met', 'missed'],
  ];
  assert.deepEqual(
    ['missed', 'met', 'unknown'].map((outcome) => [
      place(relative, [null, outcome]),
      place(absolute, [outcome, 'missed']),
    ]),
    [
      ['before', 'after'],
      ['after', 'before'],
      ['unclear', 'unclear'],
    ],
  );
  assert.equal(findSymptom(judged('missed', 'missed')), undefined);
});

/** Each history is what List and Cart take in the ref, in the commit's parent, in the commit and in the working tree. */
function tellHistory(history, share = 1) {
  const [ref, parent, commit, working] = history.map((ms) =>
    [1, 2, 3].map((repeat) =>
      runOf(
        steady(50, 4, (_, index) => ({ label: ['List', 'Cart'][index % 2], ms: ms[index % 2] + (index % 7) / 10 })),
        { repeat },
      ),
    ),
  );
  const step = (name, runs) =>
    batchOf({ [name]: runs, 'Working tree': working }, { against: { ref: name, commit: name } });
  const first = step('v1', ref);
  const effect = describeEffect({ first, before: step('aaa', parent), after: step('bbb', commit) }, share);
  const bisect = { suspects: [{ commit: 'bbb', subject: 'Sort' }], share, effect };
  return analyzeBatch({ ...first, against: { ...first.against, bisect } });
}

test('a commit is told with its own change, and not with those of other commits', () => {
  // prettier-ignore
  const [alone, later, earlier, twice] = [
    tellHistory([[10, 10], [10, 10], [200, 10], [200, 10]]),
    tellHistory([[10, 10], [10, 10], [200, 10], [200, 90]]),
    tellHistory([[10, 10], [10, 90], [200, 90], [200, 90]]),
    tellHistory([[10, 10], [10, 10], [200, 10], [600, 10]], 0.73),
  ].map(summarize);
  assert.match(alone.answer, /^Commit bbb "Sort" made it worse\. List is 19\S* times slower\.$/);
  assert.ok(!alone.lines.some(({ title }) => title === 'That commit alone'));
  for (const { answer, lines } of [later, earlier, twice]) {
    assert.match(answer, /^Commit bbb "Sort" made it worse\. It is not the only change since v1\./);
    assert.equal(lines.at(-1).title, 'That commit alone');
    assert.match(lines.at(-1).text, /^List is 19\S* times slower\.$/);
  }
  assert.match(twice.answer, /List is 5\d\S* times slower/);
});
