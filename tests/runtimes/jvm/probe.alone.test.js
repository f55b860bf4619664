import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { jvm } from '../../../dist/runtimes/jvm/attach.js';
import { provide } from '../../../dist/setup/provide.js';
import { jdk } from '../../../dist/setup/recipes/jdk.js';
import { blame, faultLine, highest, startProbed, until } from '../probed.js';
import { prepareService } from './service.js';

const prepared = await prepareService();
const SOURCE = 'com/example/shop/Orders.java';
const lineOf = (fault) => faultLine(join(prepared.folder, SOURCE), fault);
const start = (t, FAULT, variables, changes) =>
  startProbed(t, jvm, { ...prepared, ...changes }, { FAULT, ...variables });

/** A new JVM spends its first requests loading classes. */
async function underLoad(service, users = 8) {
  await service.load({ users, ms: 300 });
  const startMs = Date.now();
  assert.equal(await service.load({ users, ms: 3000 }), 0);
  const readings = service.readings();
  assert.deepEqual(
    readings.filter(({ problem }) => problem),
    [],
  );
  const samples = service.samples().filter(({ fromMs }) => fromMs >= startMs);
  return { readings, samples, places: blame(samples) };
}

describe('JVM: a handler that waits', { concurrency: 5 }, () => {
  for (const [fault, name, activity] of [
    ['sleep', 'load', 'sleep'],
    ['wait', 'load', 'wait'],
    ['library', 'load', 'sleep'],
    ['logging', 'load', 'wait'],
    ['lock', 'underMonitor', 'lock'],
    ['reentrant', 'underLock', 'lock'],
    ['limit', 'withinLimit', 'wait'],
    ['io', 'askDatabase', 'io'],
  ]) {
    test(`the line of the fault "${fault}" comes first`, async (t) => {
      const { readings, places } = await underLoad(await start(t, fault), 12);
      assert.deepEqual([places[0].at, places[0].name], [`${SOURCE}:${lineOf(fault)} ${activity}`, `Orders.${name}`]);
      assert.ok(places[0].ms > 3000 && places[0].ms < 12 * 4000, `${places[0].ms} ms`);
      const { lockWaitSeconds, lockContentions } = readings.at(-1);
      assert.equal(lockWaitSeconds > 12, activity === 'lock', `${lockWaitSeconds} s`);
      if (activity === 'lock') assert.ok(lockContentions > 20);
    });
  }

  test('a full pool has a queue, and its limit', async (t) => {
    const service = await start(t, 'sleep', { POOL: '3' });
    const { readings } = await underLoad(service);
    const { runtime, pid, threads, maxThreads, completedWorkItems, cpuSeconds } = readings.at(-1);
    assert.deepEqual([runtime, pid, threads, maxThreads], ['jvm', service.child.pid, 3, 3]);
    assert.equal(highest(readings, 'busyThreads'), 3);
    assert.ok(highest(readings, 'queue') >= 4 && completedWorkItems > 20 && cpuSeconds > 0);
  });

  test('a server without an executor has one thread', async (t) => {
    const { readings, places } = await underLoad(await start(t, 'sleep', { POOL: 'none' }), 2);
    assert.equal(places[0].at, `${SOURCE}:${lineOf('sleep')} sleep`);
    assert.deepEqual([readings.at(-1).maxThreads, highest(readings, 'busyThreads')], [1, 1]);
  });

  for (const [layout, args] of [
    ['a jar that holds a library too', prepared.args],
    ['a folder of classes', ['-cp', prepared.classes, 'com.example.shop.Main']],
  ]) {
    test(`without the sources, own code is found in ${layout}`, async (t) => {
      const { places } = await underLoad(await start(t, 'sleep', { LOADLAB_PROJECT: undefined }, { args }));
      assert.equal(places[0].at, `${SOURCE}:${lineOf('sleep')} sleep`);
    });
  }

  test('virtual threads are sampled', async (t) => {
    if (parseInt((await provide(jdk)).version) < 21) return t.skip('This Java has none.');
    const { places } = await underLoad(await start(t, 'io', { POOL: 'virtual' }));
    assert.equal(places[0].at, `${SOURCE}:${lineOf('io')} io`);
  });
});

// These run alone: on crowded cores even a healthy server waits at its own locks.
for (const fault of ['none', 'awaited']) {
  test(`JVM: with "${fault}" no line takes time, though threads sleep in the background`, async (t) => {
    const { readings, places } = await underLoad(await start(t, fault));
    assert.ok((places[0]?.ms ?? 0) < 3000, places[0]?.at);
    assert.ok(!places.some(({ name, at }) => name === 'Main.tidyUp' && at.endsWith('sleep')));
    assert.deepEqual([readings.at(-1).maxThreads, readings.at(-1).hasClients], [16, undefined]);
  });
}

test('JVM: a hot loop comes first', async (t) => {
  const { places } = await underLoad(await start(t, 'loop'), 2);
  assert.equal(places[0].at, `${SOURCE}:${lineOf('loop')} cpu`);
});

test("JVM: allocation shows as pauses, within the heap that the user's own options set", async (t) => {
  const { readings, places } = await underLoad(await start(t, 'memory', { JAVA_TOOL_OPTIONS: '-Xmx128m' }), 4);
  assert.equal(places[0].at, `${SOURCE}:${lineOf('memory')} cpu`);
  const { gcPauseSeconds, heapBytes, heapLimitBytes } = readings.at(-1);
  assert.ok(gcPauseSeconds > 0.3 && heapBytes < heapLimitBytes && heapLimitBytes <= 128 * 2 ** 20);
});

test('JVM: without a stacks file there are readings alone, and SIGTERM still ends the service', async (t) => {
  const service = await start(t, 'sleep', { LOADLAB_STACKS_FILE: undefined });
  await service.load({ ms: 1200 });
  await until(() => highest(service.readings(), 'completedWorkItems') > 0);
  service.child.kill();
  const { code, printed } = await service.ended;
  assert.deepEqual([code, service.samples()], [143, []]);
  assert.match(printed, /^Picked up JAVA_TOOL_OPTIONS: .*\n$/);
});
