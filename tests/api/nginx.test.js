import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { startNginx } from '../../dist/run/services/nginx.js';
import { call, newFolder, notWindows, startApi, times } from './support.js';

const logFile = join(newFolder(), 'nginx.log');
const tempFolder = newFolder();
process.env.TMPDIR = tempFolder;

test('nginx reaches the API over a Unix socket, and leaves nothing behind', notWindows, async (t) => {
  const socket = join(newFolder(), 'a "b"');
  const api = await startApi({ LOADLAB_PORT: undefined, LOADLAB_SOCKET: socket });
  t.after(() => api.stop());
  assert.deepEqual(api.output, [`Listening on unix:${socket}`]);
  const nginx = await startNginx({ upstream: { socket }, logFile });
  t.after(() => nginx.stop());

  const response = await fetch(nginx.url);
  assert.equal(response.headers.get('server'), `nginx/${nginx.version}`);
  assert.match(await response.text(), /Best sellers/);
  assert.equal(readdirSync(tempFolder).length, 1);
  await nginx.stop();
  assert.deepEqual(readdirSync(tempFolder), []);
  await assert.rejects(call(nginx.url));
});

test(
  'nginx holds more clients than its defaults allow, and reuses connections to the server',
  notWindows,
  async (t) => {
    const CLIENTS = 1200;
    const held = [];
    let connections = 0;
    const server = createServer((request, response) => {
      if (request.url !== '/hold') response.end();
      else if (held.push(response) === CLIENTS) for (const each of held) each.end();
    });
    server.on('connection', () => connections++).listen({ port: 0, host: '127.0.0.1', backlog: CLIENTS });
    await once(server, 'listening');
    t.after(() => server.close());
    const nginx = await startNginx({ upstream: { port: server.address().port }, logFile });
    t.after(() => nginx.stop());

    await times(CLIENTS, async () => assert.equal((await call(`${nginx.url}/hold`)).status, 200));
    for (let request = 0; request < 20; request++) await call(nginx.url);
    assert.equal(connections, CLIENTS);
  },
);
