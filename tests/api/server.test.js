import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import getPort from 'get-port';
import { apiDll, call, eventually, fixedPool, newFolder, notWindows, onlyLinux } from './support.js';
import { openConnections, readings, startApi, startDotnet, times } from './support.js';

test('it listens on loopback alone, whatever it inherits, and writes nothing at home', onlyLinux, async (t) => {
  const otherPort = await getPort();
  const other = `http://127.0.0.1:${otherPort}`;
  const home = newFolder();
  const api = await startApi({
    ...{ HOME: home, ASPNETCORE_URLS: other, DOTNET_URLS: other, ASPNETCORE_PREFERHOSTINGURLS: 'true' },
    ...{ Kestrel__Endpoints__Other__Url: other, ASPNETCORE_Kestrel__Endpoints__Other__Url: other },
  });
  t.after(() => api.stop());

  assert.equal((await call(`${api.url}/`)).status, 200);
  await assert.rejects(call(`${other}/health`));
  const port = api.port.toString(16).toUpperCase().padStart(4, '0');
  assert.match(readFileSync('/proc/net/tcp', 'utf8'), new RegExp(`0100007F:${port} 00000000:0000 0A`));
  assert.deepEqual(readdirSync(home), []);
});

test('above the queue limit it answers 503, except to /health, and then recovers', async (t) => {
  const api = await startApi({ ...fixedPool(2), LOADLAB_QUEUE_LIMIT: '5' });
  t.after(() => api.stop());
  const send = await openConnections(api.url, 100);

  const statuses = await times(100, (index) => send(index % 2 ? '/health' : '/api/sample/sync?waitMs=100'));
  assert.deepEqual(new Set(statuses.filter((_, index) => index % 2)), new Set([200]));
  assert.ok(statuses.includes(503));
  assert.equal(await send('/api/sample/sync?waitMs=0'), 200);
});

test('while it is starved, the probe goes on recording and SIGTERM stops it', notWindows, async (t) => {
  const socket = join(newFolder(), 's');
  const api = await startApi({ ...fixedPool(2), LOADLAB_SOCKET: socket });
  t.after(() => api.stop());
  const send = await openConnections(api.url, 30);
  void times(30, () => send('/api/values/sync?waitMs=60000'));

  await eventually(
    () => readings(api.probeFile).filter(({ queue, threads }) => queue > 0 && threads === 2).length >= 3,
  );
  assert.ok(existsSync(socket));
  await api.stop();
  assert.equal((await api.ended).description, 'exited with code 0');
  assert.ok(!existsSync(socket));
});

test('a setting that cannot be used gets one line and exit code 2', async (t) => {
  const busy = createServer().listen(0, '127.0.0.1');
  await once(busy, 'listening');
  t.after(() => busy.close());
  const cases = [
    [{ LOADLAB_PORT: '70000' }, /^LOADLAB_PORT is "70000"\. Give a whole number from 1 to 65535\.$/],
    [{ LOADLAB_QUEUE_LIMIT: '1,000' }, /^LOADLAB_QUEUE_LIMIT is "1,000"/],
    [{ LOADLAB_DATABASE_POOL: '0' }, /^LOADLAB_DATABASE_POOL is "0"/],
    [{ LOADLAB_DATABASE: 'dbname=x', LOADLAB_LIBPQ: join(newFolder(), 'none') }, /^Cannot load .* Set LOADLAB_LIBPQ/],
    [{ LOADLAB_PORT: String(busy.address().port) }, /^Cannot listen on .* Choose another LOADLAB_PORT/],
    [{ LOADLAB_SOCKET: join(newFolder(), 'x'.repeat(200)) }, /^Cannot listen on unix:/],
  ];
  await times(cases.length, async (index) => {
    const [env, message] = cases[index];
    const api = startDotnet([apiDll], env);
    t.after(() => api.stop());
    assert.equal((await api.ended).exitCode, 2, api.lastOutput());
    assert.equal(api.output.length, 1, api.lastOutput());
    assert.match(api.output[0], message);
  });
});
