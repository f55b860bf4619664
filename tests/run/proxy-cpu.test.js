import assert from 'node:assert/strict';
import { test } from 'node:test';
import { firstRuns, reportOf, workFolder } from './support.js';

test("the CPU of nginx's workers is counted", async (t) => {
  const scenario = { proxy: 'nginx', route: '/api/sample/async', waitMs: 0, rate: 300, duration: '3s' };
  const [{ server }] = firstRuns(await reportOf(workFolder(t, { 's.yaml': scenario }), ['run', 's.yaml']));
  // The master serves no request, so it alone would give 0.
  assert.ok(server.proxyCpuMsPerRequest > 0 && server.proxyCpuMsPerRequest < 10, `${server.proxyCpuMsPerRequest} ms`);
});
