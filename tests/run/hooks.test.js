// What a hook leaves running, as docs/your-service.md tells it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { execa } from 'execa';
import getPort from 'get-port';
import { loadlab, recordingServer, until, workFolder } from './support.js';

/** It ends by itself within a minute, whatever becomes of the test. */
const background = `sh -c 'echo $$ > pid; for i in $(seq 600); do [ -e go ] && echo printed && exec touch survived; sleep 0.1; done' &`;

async function startedWith(t, before) {
  const { url } = await recordingServer(t);
  const folder = workFolder(t, { 's.yaml': { url, route: '/', users: 1, loops: 1, before } });
  const batch = loadlab(folder, ['run', 's.yaml'], { env: { TMPDIR: folder } });
  const pidFile = join(folder, 'pid');
  await until(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), 'the hook');
  return { folder, batch, pid: readFileSync(pidFile, 'utf8').trim() };
}

describe('hooks', { concurrency: 3, skip: process.platform === 'win32' && 'These hooks are for sh.' }, () => {
  test('what a finished hook left in the background outlives loadlab, and can still print', async (t) => {
    const { folder, batch } = await startedWith(t, background);
    assert.equal((await batch).exitCode, 0);
    writeFileSync(join(folder, 'go'), '');
    await until(() => existsSync(join(folder, 'survived')), 'a sign of life');
  });

  async function withHookServers(t, hooks, batches = 1) {
    const port = await getPort();
    const server = `require('http').createServer((_, reply) => reply.end()).listen(${port}, '127.0.0.1', () =>
      require('fs').writeFileSync('pid', String(process.pid))); setTimeout(process.exit, 90_000);`;
    const scenario = {
      url: `http://127.0.0.1:${port}`,
      ready: '/',
      route: '/',
      users: 1,
      loops: 2,
      budget: ['p95<20s'],
    };
    const folder = workFolder(t, { 'server.cjs': server, 's.yaml': { ...scenario, ...hooks } });
    let result;
    while (batches--) result = await loadlab(folder, ['run', 's.yaml', '--gate', '--json', '-']);
    await execa('sh', ['-c', 'kill "$(cat pid)"'], { cwd: folder, reject: false });
    return { ...result, statuses: JSON.parse(result.stdout).variants.map(({ runs }) => runs[0].status) };
  }
  const start = 'node server.cjs > out 2>&1 &';
  const variants = [{ name: 'Old' }, { name: 'New' }];

  test("no variant is measured on the server that another's hook left behind", async (t) => {
    const { exitCode, stderr, statuses } = await withHookServers(t, { before: start, variants });
    assert.deepEqual([exitCode, ...statuses], [3, 'complete', 'failed']);
    assert.match(stderr, /still the one that a hook of "Old" started/);
  });

  test('nor on that of an earlier batch', { skip: process.platform !== 'linux' }, async (t) => {
    const { exitCode, stderr } = await withHookServers(t, { before: start }, 2);
    assert.equal(exitCode, 3);
    assert.match(stderr, /a hook of an earlier batch/);
  });

  test('a hook may restart the server, also after it has itself ended', async (t) => {
    const before = `(sleep 1; kill "$(cat pid)"; sleep 1; exec node server.cjs) > out 2>&1 &`;
    const { exitCode, stderr } = await withHookServers(t, { before, variants });
    assert.equal(exitCode, 0, stderr);
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`${signal} during a hook ends what it has started`, async (t) => {
      const { folder, batch, pid } = await startedWith(t, `sleep 2; ${background} sleep 60`);
      const signalledMs = Date.now();
      batch.kill(signal);
      const state = async () => (await execa('ps', ['-o', 'stat=', '-p', pid], { reject: false })).stdout;
      await until(async () => /^\s*(Z|$)/.test(await state()), 'its end');
      await batch;
      assert.ok(Date.now() - signalledMs < 50_000 && !existsSync(join(folder, 'survived')), 'It ran to its own end.');
    });
  }
});
