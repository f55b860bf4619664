import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { execa } from 'execa';
import pidtree from 'pidtree';
import which from 'which';
import { ensureTool } from '../../dist/setup/tools.js';
import { assertRefused, filesNamed, loadlab, nodeService, program, readJson, until, workFolder } from './support.js';

const service = { command: 'node service.mjs', ready: '/health', route: '/' };
const LONG = '0s:20,60s:20';

function folderWith(t, scenario, files = {}) {
  return workFolder(t, { 'service.mjs': nodeService, 's.yaml': { ...service, ...scenario }, ...files });
}

function untilServed(folder, name = 'undefined') {
  const file = join(folder, 'requests.txt');
  return until(() => existsSync(file) && readFileSync(file, 'utf8').split(name).length > 15, 'the load');
}

const reportIn = (folder) => readJson(filesNamed(join(folder, 'results'), /^report\.json$/).at(-1));
const statuses = (report) => report.variants.map((variant) => variant.runs[0]?.status ?? 'not run');

async function describeProcesses(pids) {
  const { stdout } = await execa('ps', ['-o', 'pid=,stat=,args=', '-p', pids.join(',')], { reject: false });
  return stdout.split('\n').filter((line) => line && !/^\s*\d+ Z/.test(line));
}

const untilAllEnded = (pids) => until(async () => (await describeProcesses(pids)).length === 0, 'the children to end');

async function engineOf(batch) {
  return parseInt((await describeProcesses(await pidtree(batch.pid))).find((line) => /k6 run /.test(line)));
}

describe('faults', { concurrency: 3, skip: process.platform === 'win32' && 'These tests send POSIX signals.' }, () => {
  for (const signal of ['SIGINT', 'SIGTERM']) {
    test(`${signal} stops every child, keeps finished runs, and reports the partial one`, async (t) => {
      const script = `import http from 'k6/http'; import { sleep } from 'k6';
        export const options = { vus: 1, duration: __ENV.LENGTH };
        export default () => { http.get(__ENV.BASE_URL); sleep(0.05); };`;
      const variants = ['1s', '60s', '2s'].map((length) => ({
        name: length,
        env: { NAME: length },
        parameters: { LENGTH: length },
      }));
      const folder = folderWith(
        t,
        { route: undefined, k6: 'own.js', budget: ['p95<10s'], variants },
        { 'own.js': script },
      );
      const batch = loadlab(folder, ['run', 's.yaml', '--gate']);
      await untilServed(folder, '60s');
      const children = await pidtree(batch.pid);
      batch.kill(signal);
      assertRefused(await batch, /Interrupted/, 130);
      assert.deepEqual(statuses(reportIn(folder)), ['complete', 'partial', 'not run']);
      assert.ok(children.length >= 3);
      await untilAllEnded(children);
    });
  }

  test('even SIGKILL leaves no child', async (t) => {
    const folder = folderWith(t, { stages: '0s:20,10m:20' });
    const batch = loadlab(folder, ['run', 's.yaml'], { env: { TMPDIR: folder } });
    await untilServed(folder);
    const children = await pidtree(batch.pid);
    batch.kill('SIGKILL');
    assert.ok(children.length >= 3);
    await untilAllEnded(children);
  });

  test('a server that dies under load ends its run, and the next variant still runs', async (t) => {
    const variants = [{ name: 'dies', env: { DIE_AFTER: 10 } }, { name: 'lives' }];
    const folder = folderWith(t, { stages: '0s:20,3s:20', variants });
    assertRefused(
      await loadlab(folder, ['run', 's.yaml']),
      /The server exited with code 1 under load[^]*server\.log|under load[^]*Its logs are in/,
      3,
    );
    assert.deepEqual(statuses(reportIn(folder)), ['partial', 'complete']);
    assert.notEqual(reportIn(folder).verdict.winner, 'dies');
  });

  test('a server that does not start is quoted, and does not stop the next scenario', async (t) => {
    const good = { ...service, stages: '0s:5,1s:5' };
    const folder = folderWith(t, { command: 'echo no such database; exit 7', stages: '1s:5' }, { 'good.yaml': good });
    assertRefused(
      await loadlab(folder, ['run', 's.yaml', 'good.yaml']),
      /exited with code 7 before it was ready\.\n.*no such database/,
      3,
    );
    const reports = filesNamed(join(folder, 'results'), /^report\.json$/).map(readJson);
    assert.deepEqual(reports.map(statuses), [['complete'], ['failed']]);
    assert.equal(
      readFileSync(join(folder, 'results', 'index.html'), 'utf8').match(/href="[^"]*report\.html"/g).length,
      2,
    );
  });

  test('a variant that this system cannot run is skipped with the reason, and the others run', async (t) => {
    if (which.sync('nginx', { nothrow: true })) return t.skip('This machine has an nginx of its own.');
    const variants = [{ name: 'proxied', proxy: 'nginx' }, { name: 'direct' }];
    const otherSystem = "Object.defineProperty(process, 'platform', { value: 'freebsd' });";
    const folder = folderWith(t, { stages: '0s:5,1s:5', variants }, { 'other-system.cjs': otherSystem });
    const env = { LOADLAB_CACHE: join(folder, 'cache'), LOADLAB_K6: (await ensureTool('k6')).command };
    await execa(process.execPath, ['--require', './other-system.cjs', program, 'run', 's.yaml'], { cwd: folder, env });
    assert.deepEqual(statuses(reportIn(folder)), ['not run', 'complete']);
    assert.match(reportIn(folder).variants[0].skipped, /cannot set up nginx on this system/);
  });

  test('a server that never gets ready is stopped', async (t) => {
    const folder = folderWith(t, { command: 'sleep 600', readyTimeout: '1s', stages: '1s:5' });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), /was not ready after 1 s/, 3);
  });

  test('an engine that is killed, and one that hangs', async (t) => {
    const faults = [
      ['SIGKILL', /k6 was ended by SIGKILL/],
      ['SIGSTOP', /k6 had not finished after/],
    ];
    await Promise.all(
      faults.map(async ([signal, message]) => {
        const folder = folderWith(t, { stages: LONG, timeLimit: signal === 'SIGSTOP' ? '6s' : '2m' });
        const batch = loadlab(folder, ['run', 's.yaml']);
        await untilServed(folder);
        const engine = await engineOf(batch);
        process.kill(engine, signal);
        assertRefused(await batch, message, 3);
        assert.match(statuses(reportIn(folder))[0], /partial|failed/);
        await untilAllEnded([engine]);
      }),
    );
  });

  test('an engine that exits 0 having sent nothing', async (t) => {
    const folder = workFolder(t, { 's.yaml': { k6: 'idle.js' }, 'idle.js': 'export default () => {};' });
    assertRefused(await loadlab(folder, ['run', 's.yaml']), /k6 ended without an error, but recorded no request/, 3);
  });

  test('a failing hook', async (t) => {
    const variants = [
      { name: 'a', before: 'echo cannot recycle; exit 4' },
      { name: 'b', after: 'exit 5' },
    ];
    const folder = folderWith(t, { stages: '0s:5,1s:5', variants });
    assertRefused(
      await loadlab(folder, ['run', 's.yaml']),
      /`before` command exited with code 4\.\n.*cannot recycle[^]*`after` command exited with code 5/,
      3,
    );
    assert.deepEqual(statuses(reportIn(folder)), ['failed', 'partial']);
  });

  test('a second batch at once is turned away, and the first ends whole', async (t) => {
    const wait = 'until [ -e go ]; do sleep 0.1; done';
    const folder = folderWith(t, { stages: '0s:20,1s:20', after: wait });
    const first = loadlab(folder, ['run', 's.yaml']);
    await untilServed(folder);
    const second = await loadlab(folder, ['run', 's.yaml']);
    mkdirSync(join(folder, 'go'));
    assertRefused(second, /Another batch is running/, 3);
    assert.equal((await first).exitCode, 0);
    assert.deepEqual(statuses(reportIn(folder)), ['complete']);
  });

  test('a disk that fills up ends the batch, and harms no earlier result', async (t) => {
    if ((await execa('unshare', ['-rm', 'true'], { reject: false })).failed)
      return t.skip('No private file system can be mounted here.');
    const variants = [
      { name: 'a' },
      {
        name: 'b',
        before:
          '(until [ -s small/s/*/runs/002-b/k6.json.gz ]; do sleep 0.1; done; cat /dev/zero > small/filler) 2> /dev/null &',
      },
      { name: 'c' },
    ];
    const folder = folderWith(
      t,
      { stages: '0s:20,2s:20', variants },
      { 'first.yaml': { ...service, stages: '0s:5,1s:5' } },
    );
    const script = `mkdir small && mount -t tmpfs -o size=12m none small && "$@" run first.yaml --out small && cp -r small earlier || exit 9
      "$@" run s.yaml --out small; code=$?; rm small/filler; cp -r small results; exit $code`;
    const result = await execa('unshare', ['-rm', 'sh', '-c', script, 'sh', process.execPath, program], {
      cwd: folder,
      reject: false,
    });
    assertRefused(result, /The disk is full/, 3);

    const contents = (root) => filesNamed(join(folder, root, 'first'), /./).map((file) => readFileSync(file));
    assert.ok(contents('earlier').length >= 6);
    assert.deepEqual(contents('results'), contents('earlier'));
    assert.deepEqual(
      readFileSync(join(folder, 'results', 'index.html')),
      readFileSync(join(folder, 'earlier', 'index.html')),
    );
    const batch = join(filesNamed(join(folder, 'results', 's'), /^batch\.json$/)[0], '..');
    const { stdout } = await loadlab(folder, ['report', batch, '--json', '-']);
    assert.deepEqual(statuses(JSON.parse(stdout)), ['complete', 'partial', 'not run']);
  });
});
