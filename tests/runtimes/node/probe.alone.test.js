import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { node } from '../../../dist/runtimes/node/attach.js';
import { blame, faultLine, highest, startProbed, until } from '../probed.js';
import { prepareService } from './service.js';

const prepared = await prepareService();
const lineOf = (fault) => `server.js:${faultLine(join(prepared.folder, 'server.js'), fault)}`;
const start = (t, FAULT, variables) => startProbed(t, node, prepared, { FAULT, ...variables });

const ACTIVITIES = {
  sleep: 'sleep',
  wait: 'wait',
  lock: 'lock',
  loop: 'cpu',
  child: 'wait',
  hash: 'cpu',
  parse: 'cpu',
};
for (const [fault, activity] of Object.entries(ACTIVITIES)) {
  test(`Node: the line of the fault "${fault}" comes first, with its route`, async (t) => {
    const service = await start(t, fault);
    assert.equal(await service.load({ path: '/orders/ann@example.com?user=ann' }), 0);
    const [first] = blame(service.samples());
    assert.equal(first.at, `${lineOf(fault)} ${activity}`);
    assert.equal(first.name, fault);
    assert.deepEqual([...first.routes], ['GET /orders/:id']);
    assert.ok(first.ms > 500 && first.ms < 4000, `${first.ms} ms`);
    assert.ok(highest(service.readings(), 'loopDelayMs') >= 10);
    assert.ok(highest(service.readings(), 'loopBusySeconds') > 1);
  });
}

test('Node: allocation shows as pauses of the collector, and a growing heap', async (t) => {
  const traced = { ...prepared, args: ['--trace-gc', ...prepared.args] };
  const service = await startProbed(t, node, traced, { FAULT: 'memory' });
  await service.load();
  const endMs = Date.now();
  await until(() => service.readings().at(-1).timeMs > endMs);
  const readings = service.readings();
  // How long the pauses are depends on the machine, so V8's own trace is the measure.
  const pauses = [...service.printed().matchAll(/ MB,.*? ([\d.]+) \/ [\d.]+ ms/g)];
  const ratio = readings.at(-1).gcPauseSeconds / pauses.reduce((seconds, [, ms]) => seconds + ms / 1000, 0);
  assert.ok(ratio > 0.4 && ratio < 2.5, `${ratio} times the ${pauses.length} traced pauses`);
  assert.ok(highest(readings, 'heapBytes') > readings[0].heapBytes + 10e6);
  assert.ok(readings.at(-1).heapLimitBytes > readings.at(-1).heapBytes);
  assert.ok(service.samples().some(({ activity, frames }) => activity === 'gc' && frames.length === 0));
  assert.equal(blame(service.samples())[0].at, `${lineOf('memory')} cpu`);
});

for (const fault of ['none', 'awaited', 'limit']) {
  test(`Node: with "${fault}" the loop is mostly idle, and no line takes time`, async (t) => {
    const service = await start(t, fault);
    assert.equal(await service.load({ users: 3, ms: 1500 }), 0);
    assert.ok((blame(service.samples())[0]?.ms ?? 0) < 300);
    const [first, last] = [service.readings()[0], service.readings().at(-1)];
    assert.ok(last.loopBusySeconds - first.loopBusySeconds < (0.7 * (last.timeMs - first.timeMs)) / 1000);
    assert.deepEqual([last.runtime, last.pid, last.parallelism], ['node', service.child.pid, 1]);
  });
}

test('Node: an endless loop is recorded while it runs, and SIGTERM still ends it silently', async (t) => {
  const service = await start(t, 'endless');
  await service.load({ ms: 0 });
  void service.request('/orders');
  await until(() => highest(service.readings(), 'loopDelayMs') > 1500 && blame(service.samples())[0]?.ms > 500);
  assert.equal(blame(service.samples())[0].at, `${lineOf('endless')} cpu`);
  service.child.kill('SIGTERM');
  assert.deepEqual(await service.ended, { code: null, signal: 'SIGTERM', printed: '' });
});

test('Node: without a stacks file there are readings alone', async (t) => {
  const service = await start(t, 'sleep', { LOADLAB_STACKS_FILE: undefined });
  await service.load({ ms: 1200 });
  assert.ok(highest(service.readings(), 'loopDelayMs') >= 10);
  assert.deepEqual(service.samples(), []);
});
