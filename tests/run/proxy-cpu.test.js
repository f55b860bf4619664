import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reportOf, workFolder } from './support.js';

test("the rounds after a search count the CPU of nginx's workers", async (t) => {
  const scenario = {
    ...{ proxy: 'nginx', route: '/api/sample/async', waitMs: 0, budget: ['error-rate<1%'] },
    capacity: { start: 250, steps: 1, duration: '3s', cpuRounds: 1 },
  };
  const [{ capacity }] = (await reportOf(workFolder(t, { 's.yaml': scenario }), ['run', 's.yaml'])).variants;
  const { ratePerSecond, runs, cpuMsPerRequest, proxyCpuMsPerRequest } = capacity.atOneRate;
  assert.deepEqual([ratePerSecond, runs, capacity.steps.length], [250, 1, 1]);
  // The master serves no request, so it alone would give 0.
  assert.ok(proxyCpuMsPerRequest > 0 && proxyCpuMsPerRequest < cpuMsPerRequest, JSON.stringify(capacity.atOneRate));
});
