import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { python } from '../../../dist/runtimes/python/attach.js';
import { blame, faultLine, highest, startProbed, until } from '../probed.js';
import { prepareService } from './service.js';

const prepared = await prepareService();
const lineOf = (fault) => `server.py:${faultLine(join(prepared.folder, 'server.py'), fault)}`;
const start = (t, FAULT, variables) => startProbed(t, python, prepared, { FAULT, ...variables });

const ACTIVITIES = { sleep: 'sleep', wait: 'wait', lock: 'lock', loop: 'cpu', limit: 'wait' };
for (const [fault, activity] of Object.entries(ACTIVITIES)) {
  test(`Python: the line of the fault "${fault}" comes first, with its route`, async (t) => {
    const service = await start(t, fault);
    assert.equal(await service.load({ path: '/orders/17?user=ann', users: 8 }), 0);
    const [first] = blame(service.samples());
    assert.equal(first.at, `${lineOf(fault)} ${activity}`);
    assert.deepEqual([...first.routes], ['GET /orders/:id']);
    assert.ok(first.ms > 2000 && first.ms < 8 * 5000, `${first.ms} ms`);
    assert.ok(highest(service.readings(), 'busyThreads') >= 4);
    assert.equal(highest(service.readings(), 'lockWaitSeconds') > 2, fault === 'lock');
  });
}

test('Python: a handler that ends before the interpreter would switch threads is still seen', async (t) => {
  const service = await start(t, 'brief', { SERVER: 'asyncio', ONE_THREAD: '1' });
  await service.load({ users: 8 });
  assert.equal(blame(service.samples())[0].at, `${lineOf('brief')} cpu`);
});

test('Python: beside other threads, the time of such a handler does not go to the line that sends its reply', async (t) => {
  const service = await start(t, 'brief', { SERVER: 'asyncio' });
  await service.load({ users: 8 });
  const others = blame(service.samples()).filter(({ at }) => at !== `${lineOf('brief')} cpu`);
  assert.ok((others[0]?.ms ?? 0) < 600, JSON.stringify(others));
});

test('Python: allocation shows as pauses of the collector', async (t) => {
  const service = await start(t, 'memory');
  await service.load();
  assert.ok(service.readings().at(-1).gcPauseSeconds > 0.1);
  assert.equal(blame(service.samples())[0].at, `${lineOf('memory')} cpu`);
});

test('Python: a full pool gives its size and its queue', async (t) => {
  const service = await start(t, 'sleep', { THREADS: '2' });
  await service.load({ ms: 0 });
  const keepBusy = async () => {
    while ((await service.request('/orders')) === 200);
  };
  for (let user = 0; user < 5; user++) void keepBusy();
  await until(() => service.readings().at(-1).busyThreads === 2);
  const { threads, maxThreads, queue } = service.readings().at(-1);
  assert.deepEqual({ threads, maxThreads, queue }, { threads: 2, maxThreads: 2, queue: 3 });
});

test('Python: a blocking call in a coroutine delays the loop', async (t) => {
  const service = await start(t, 'sleep', { SERVER: 'asyncio' });
  await service.load();
  assert.equal(blame(service.samples())[0].at, `${lineOf('sleep')} sleep`);
  assert.ok(highest(service.readings(), 'loopDelayMs') >= 80);
  assert.ok(highest(service.readings(), 'loopBusySeconds') > 1);
});

for (const fault of ['none', 'awaited']) {
  test(`Python: with "${fault}" no line takes time, nor do the background thread and the launch`, async (t) => {
    const service = await start(t, fault);
    assert.equal(await service.load({ users: 1 }), 0);
    assert.ok((blame(service.samples())[0]?.ms ?? 0) < 700);
    assert.ok(!service.samples().some(({ activity }) => activity === 'sleep'));
    const last = service.readings().at(-1);
    assert.deepEqual([last.runtime, last.parallelism], ['python', 1]);
    assert.equal('loopDelayMs' in last, fault === 'awaited');
    service.child.kill('SIGTERM');
    assert.deepEqual(await service.ended, { code: null, signal: 'SIGTERM', printed: '' });
  });
}

test('Python: without a stacks file there are readings alone', async (t) => {
  const service = await start(t, 'sleep', { LOADLAB_STACKS_FILE: undefined });
  await service.load({ ms: 1500 });
  assert.ok(highest(service.readings(), 'busyThreads') >= 2);
  assert.deepEqual(service.samples(), []);
});
