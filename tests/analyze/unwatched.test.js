import assert from 'node:assert/strict';
import { test } from 'node:test';
import { analyzeRun } from '../../dist/analyze/run.js';
import { figuresOf } from '../../dist/read/server/probe.js';
import { epochMs, everySecond, factsOf, recordingOf, reportOf, steady } from './builders.js';

/** Answers level off while the CPU is idle, and the stacks show nothing unless `windows` does. */
function runWith(figures, { warnings = [], windows = [] } = {}) {
  const readings = everySecond(11, (at) => ({ runtime: 'python', processors: 4, cpuSeconds: at / 10, ...figures }));
  return analyzeRun({
    recording: recordingOf(steady(40, 10, (_, index) => ({ ms: index === 0 ? 100 : 600 }))),
    server: { ...figuresOf(readings), warnings },
    stacks: { windows },
    facts: factsOf({ load: { model: 'closed' } }),
    repeat: 1,
  });
}

const wordsOf = (run) => JSON.stringify([run.diagnoses, reportOf({ api: [run] }).verdict.text]);
const calmLoop = { loopDelayMs: 1, loopBusySeconds: 0 };

test('beside a loop that was watched and calm, the time is on no thread, behind a limit', () => {
  const run = runWith(calmLoop);
  assert.deepEqual([run.diagnoses[0].cause, run.requestTime.unseen], ['concurrency-limit', 1]);
  assert.match(wordsOf(run), /on no thread/);
});

for (const [name, run] of Object.entries({
  'no pool or loop was found': () => runWith({}),
  'a probe says that it missed something': () =>
    runWith(calmLoop, { warnings: [{ code: 'probe-problem', message: 'A loop was not watched.' }] }),
})) {
  test(`where ${name}, nothing follows from silence`, () => {
    const { diagnoses, requestTime } = run();
    assert.deepEqual([diagnoses.map(({ cause }) => cause), requestTime], [['queueing'], undefined]);
    assert.match(diagnoses[0].evidence.at(-1), /Not all the threads or event loops/);
    assert.doesNotMatch(wordsOf(run()), /on no thread|concurrency limit/);
  });
}

test('time whose place a probe does not know is blamed on no code', () => {
  const threadMs = new Map([[{ activity: 'cpu', frames: [], route: null }, 240_000]]);
  const windows = [{ fromMs: epochMs, toMs: epochMs + 10_000, threadMs }];
  const run = runWith({ ...calmLoop, parallelism: 1, processors: 0.1 }, { windows });
  assert.deepEqual([run.diagnoses[0].cause, run.culprits], ['cpu-saturation', []]);
});
