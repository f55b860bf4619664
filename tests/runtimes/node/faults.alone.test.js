import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesNamed, firstRuns, reportOf, workFolder } from '../../run/support.js';
import { checkFaults, scenarioFiles } from '../faults.js';
import { prepareService } from './service.js';

test('each fault of a Node service gets its cause and its line', async (t) => {
  await checkFaults(t, await prepareService(), {
    file: 'server.js',
    users: 8,
    env: { NODE_OPTIONS: '--max-old-space-size=250' },
    causes: {
      sleep: 'event-loop-blocked',
      wait: 'event-loop-blocked',
      lock: 'lock-contention',
      loop: 'cpu-saturation',
      memory: 'memory-pressure',
      limit: 'concurrency-limit',
      awaited: 'none',
      none: 'none',
    },
    unseen: ['awaited', 'limit'],
  });
});

test('--no-stacks samples none in any variant, and the signs still give the cause', async (t) => {
  const folder = workFolder(t, scenarioFiles(await prepareService(), { faults: ['sleep', 'none'], users: 8 }));
  const report = await reportOf(folder, ['run', 's.yaml', '--no-stacks']);
  assert.match(report.command, / --no-stacks/);
  assert.deepEqual(filesNamed(folder, /stacks/), []);
  assert.deepEqual(
    firstRuns(report).map(({ diagnoses, stacks }) => [diagnoses[0].cause, stacks]),
    [
      ['event-loop-blocked', undefined],
      ['none', undefined],
    ],
  );
});
