import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import pidtree from 'pidtree';
import { run } from '../../dist/index.js';
import { nodeService, until, workFolder } from './support.js';

const listeners = () => ['exit', 'SIGINT', 'SIGTERM'].map((event) => process.listenerCount(event));

test('an aborted run leaves no child or handler, and the next call searches to its end', async (t) => {
  const service = { command: 'node service.mjs', calls: false, route: '/' };
  const folder = workFolder(t, {
    'service.mjs': nodeService,
    'long.yaml': { ...service, stages: '0s:20,60s:20' },
    'search.yaml': { ...service, capacity: { start: 5, steps: 2, duration: '1s' }, budget: ['p95<10s'] },
  });
  const out = join(folder, 'results');
  const before = listeners();

  const controller = new AbortController();
  const aborted = run(join(folder, 'long.yaml'), { out, signal: controller.signal });
  await until(() => existsSync(join(folder, 'requests.txt')), 'the load');
  const children = await pidtree(process.pid);
  controller.abort();
  await assert.rejects(aborted, { exitCode: 130 });
  assert.ok(children.length >= 3);
  const left = (await pidtree(process.pid)).filter((pid) => children.includes(pid));
  assert.deepEqual([left, listeners()], [[], before]);

  const [{ capacity }] = (await run(join(folder, 'search.yaml'), { out })).variants;
  assert.deepEqual(
    capacity.steps.map((step) => step.ratePerSecond),
    [5, 10],
  );
  assert.deepEqual(listeners(), before);
});
