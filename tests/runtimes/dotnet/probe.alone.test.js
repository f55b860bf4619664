import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { describe, test } from 'node:test';
import { bundledPath } from '../../../dist/paths.js';
import { dotnet } from '../../../dist/runtimes/dotnet/attach.js';
import { apiDll, eventually, fixedPool, newFolder, notWindows, readings } from '../../api/support.js';
import { prepareService } from './service.js';
import { describePlace, lineWith, places, sampleUnderLoad, startProbed, totalMs } from './support.js';

const service = await prepareService();
const at = (file, text) => lineWith(service.folder, file, text);
const faultLine = (fault) => at('Orders/OrderService.cs', `FAULT:${fault}`);
const lines = (count) => (list) => new Set(list.map(({ fromMs }) => fromMs)).size >= count;
const hasAll = (wanted) => (list) => wanted.every((place) => places(list).includes(place));
const healthy = { '/a': 1, '/b': 1, '/c': 1 };

describe('the .NET probe', { concurrency: 2 }, () => {
  const faults = {
    sleep: ['sleep in OrderService.Sleep', (last) => last.busyThreads > 1],
    wait: ['wait in OrderService.Wait', (last) => last.threads > last.minThreads],
    lock: ['lock in OrderService.Lock', (last) => last.lockContentions > 20],
    loop: ['cpu in OrderService.Loop', (last) => last.cpuSeconds > 1],
    memory: ['cpu in OrderService.Allocate', (last) => last.gcPauseSeconds > 0.2 && last.heapBytes > 30e6],
  };
  for (const [fault, [place, shows]] of Object.entries(faults)) {
    test(`puts the line first, and shows it in the readings: ${fault}`, async (t) => {
      const pool = fault === 'wait' ? { DOTNET_PROCESSOR_COUNT: '2' } : fixedPool(6);
      const started = await startProbed(t, service, { FAULT: fault, ...pool });
      const isShown = () => readings(started.probeFile).some(shows);
      const list = await sampleUnderLoad(started, { '/orders': 8, '/b': 1 }, (list) => lines(2)(list) && isShown());
      assert.equal(places(list)[0], `${place} at ${faultLine(fault)}`);
      assert.ok(isShown());
    });
  }

  test('finds no blocked line in an awaited call, nor in background work', async (t) => {
    const started = await startProbed(t, service, { FAULT: 'awaited' });
    const list = await sampleUnderLoad(started, { '/orders': 8, ...healthy }, lines(3));
    assert.ok(list.length > 0);
    assert.deepEqual(places(list.filter(({ activity }) => activity !== 'cpu')), []);
    assert.deepEqual(started.output, []);
    assert.ok(readings(started.probeFile).every(({ hasClients }) => !hasClients));
  });

  test('blames the holder of a lock inside the runtime, and not those who wait for it', async (t) => {
    const started = await startProbed(t, service, fixedPool(8));
    const list = await sampleUnderLoad(started, { '/lazy': 6 }, lines(2));
    const blocked = places(list.filter(({ activity }) => activity !== 'cpu'));
    assert.deepEqual(blocked, [`sleep in Catalogue.Load at ${at('Catalogue.cs', 'Thread.Sleep')}`]);
  });

  const lambda = `sleep in Program.Main (lambda) at ${at('Program.cs', '/names/lambda')}`;
  const local = `sleep in Program.Pause at ${at('Program.cs', 'void Pause')}`;
  const resumed = `sleep in Program.Main (lambda) at ${at('Program.cs', '// After an await')}`;
  const inlined = `sleep in OrdersController.Small at ${at('Orders/OrdersController.cs', '// Inlined')}`;
  const named = { '/names/lambda': 1, '/names/local': 1, '/names/async': 1, '/names/inlined': 1 };

  test('names lambdas, local functions and async methods under dotnet run', async (t) => {
    const folder = newFolder();
    cpSync(service.folder, folder, { recursive: true });
    const launch = { ...service, folder, args: ['run', '--disable-build-servers'] };
    const started = await startProbed(t, launch, { DOTNET_CLI_HOME: newFolder(), ...fixedPool(8) });
    const wanted = [lambda, local, resumed, inlined];
    const list = await sampleUnderLoad(started, named, hasAll(wanted));
    assert.ok(hasAll(wanted)(list), places(list).join('\n'));
    const pids = new Set([...readings(started.stacksFile), ...readings(started.probeFile)].map(({ pid }) => pid));
    assert.ok(pids.size === 1 && !pids.has(started.child.pid));
    assert.ok(!readFileSync(started.stacksFile, 'utf8').includes(folder));
  });

  test('keeps every frame of optimised code under the revealing variables', notWindows, async (t) => {
    const env = { DOTNET_TieredCompilation: '0', ...dotnet.revealingEnvironment, ...fixedPool(8) };
    const wanted = [lambda, local, inlined, `io in Native.Block at ${at('Native.cs', 'Block()')}`];
    const started = await startProbed(t, service, env);
    const list = await sampleUnderLoad(started, { ...named, '/names/native': 1 }, hasAll(wanted));
    assert.ok(hasAll(wanted)(list), places(list).join('\n'));
  });

  test('finds the inlined sleep of the starved bundled API, with the time of all its threads', async (t) => {
    const folder = bundledPath('api');
    const started = await startProbed(t, { ...service, folder, args: [apiDll] }, fixedPool(10));
    const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: '{"LotteryUid":"1"}' };
    const list = await sampleUnderLoad(started, { '/Registration/ThreadSleep': 40 }, lines(3), request);
    const line = lineWith(folder, 'Controllers/RegistrationController.cs', 'Thread.Sleep(');
    const sleeping = list.filter(
      (sample) => describePlace(sample) === `sleep in RegistrationController.ThreadSleep at ${line}`,
    );
    const threads = totalMs(sleeping) / (list.at(-1).toMs - list[0].fromMs);
    assert.ok(threads > 6 && threads < 10.1, `${threads} threads; ${places(list)}`);
    assert.ok(list.every(({ frames }) => frames.length <= 64));
    assert.ok(readings(started.probeFile).some(({ busyThreads, queue }) => busyThreads === 10 && queue > 0));
  });

  test('declares its stacks again in a file that was deleted', async (t) => {
    const started = await startProbed(t, service, { FAULT: 'sleep' });
    const wanted = [`sleep in OrderService.Sleep at ${faultLine('sleep')}`];
    for (const round of ['first', 'second']) {
      assert.ok(hasAll(wanted)(await sampleUnderLoad(started, { '/orders': 2 }, hasAll(wanted))), round);
      rmSync(started.stacksFile);
    }
  });

  test('says once that diagnostics are off, and still records', async (t) => {
    const { probeFile, stacksFile } = await startProbed(t, service, { DOTNET_EnableDiagnostics: '0' });
    await eventually(() => readings(probeFile).length > 3);
    const problems = readings(probeFile).flatMap(({ problem }) => problem ?? []);
    assert.equal(problems.length, 1);
    assert.match(problems[0], /^The \.NET probe cannot sample stacks: DOTNET_EnableDiagnostics=0 /);
    assert.ok(!existsSync(stacksFile));
  });
});
