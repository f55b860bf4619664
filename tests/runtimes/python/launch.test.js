import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bundledPath } from '../../../dist/paths.js';
import { python } from '../../../dist/runtimes/python/attach.js';
import { blame, firstBlamed, scratchFolder, startProbed, until } from '../probed.js';
import { prepareService } from './service.js';

const { command } = await prepareService();
const project = (t, files) => ({ command, args: ['main.py'], folder: scratchFolder(t, files) });
const ENVIRON = '{"REQUEST_METHOD": "GET", "PATH_INFO": "/orders"}';

test("Python: the user's own sitecustomize runs, and the service ends as without the probe", async (t) => {
  const prepared = project(t, {
    'own/sitecustomize.py': 'NAME = "own"',
    'main.py': `import sys, threading
sys.stdin.read()
print(sys.modules["sitecustomize"].NAME, threading.active_count())
sys.exit(3)`,
  });
  const service = await startProbed(t, python, prepared, { PYTHONPATH: join(prepared.folder, 'own') });
  await until(() => service.readings().length > 0);
  service.child.stdin.end();
  assert.deepEqual(await service.ended, { code: 3, signal: null, printed: 'own 1\n' });
  assert.ok(!existsSync(bundledPath('tools', 'runtimes', 'python', 'probe', '__pycache__')));
});

test('Python: files that cannot be written do not fail the service', async (t) => {
  const prepared = project(t, { 'main.py': 'import time\ntime.sleep(0.7)\nprint("done")' });
  const missing = join(prepared.folder, 'missing', 'file');
  const service = await startProbed(t, python, prepared, { LOADLAB_PROBE_FILE: missing, LOADLAB_STACKS_FILE: missing });
  assert.deepEqual(await service.ended, { code: 0, signal: null, printed: 'done\n' });
});

test('Python: forked workers record, and a venv inside the project is not own code', async (t) => {
  const { folder } = project(t, {
    'main.py': `import os, slow
def application(environ):
    slow.call()
if os.fork() and os.fork():
    os.wait()
while True:
    application(${ENVIRON})`,
  });
  execFileSync(command, ['-m', 'venv', '--without-pip', 'env'], { cwd: folder });
  const inVenv = join(folder, 'env', 'bin', 'python');
  const packages = execFileSync(inVenv, ['-c', 'import site; print(site.getsitepackages()[0])'], { encoding: 'utf8' });
  writeFileSync(join(packages.trim(), 'slow.py'), 'import time\ndef call(): time.sleep(0.05)');

  const service = await startProbed(t, python, { command: inVenv, args: ['main.py'], folder });
  const asleep = () => service.samples().filter(({ activity }) => activity === 'sleep');
  await until(() => new Set(asleep().map(({ pid }) => pid)).size === 2);
  assert.equal(await firstBlamed(service), 'main.py:3 sleep');
  assert.ok(!asleep().some(({ pid }) => pid === service.child.pid));
});

test('Python: each kind of call into C is told apart', async (t) => {
  const calls = [
    ['nap(max(1, 2) * 100)', 'sleep'],
    ['held.acquire(timeout=200)', 'lock'],
    ['enter()', 'lock'],
    ['enter_condition()', 'lock'],
    ['handler.handle(logging.makeLogRecord({}))', 'wait'],
    ['busy_queue.put(1)', 'wait'],
    ['threading.Event().wait()', 'wait'],
    ['queue.SimpleQueue().get()', 'wait'],
    ['subprocess.run(["sleep", "200"], capture_output=True)', 'wait'],
    ['pair[0].recv(1)', 'io'],
    ['os.read(os.pipe()[0], 1)', 'io'],
    ['hashlib.pbkdf2_hmac("sha256", b"", b"", 10**9)', 'cpu'],
  ];
  const main = `${calls.map(([call], index) => `def call_${index}(environ): ${call}`).join('\n')}
def enter():
    with held: pass
def enter_condition():
    with threading.Condition(held): pass
import hashlib, logging, os, queue, socket, subprocess, threading
from time import sleep as nap
held, pair = threading.Lock(), socket.socketpair()
held.acquire()
handler, busy_queue = logging.StreamHandler(), queue.Queue()
handler.acquire(), busy_queue.mutex.acquire()
for index in range(${calls.length}): threading.Thread(target=globals()[f"call_{index}"], args=[${ENVIRON}]).start()
threading.Event().wait()`;
  const service = await startProbed(t, python, project(t, { 'main.py': main }));
  await until(() => blame(service.samples())[calls.length - 1]?.ms > 1200);
  const activityOf = (index) => {
    const samples = service.samples().filter(({ frames }) => frames.some(({ name }) => name === `call_${index}`));
    return blame(samples)[0].at.split(' ')[1];
  };
  assert.deepEqual(
    calls.map(([call], index) => [call, activityOf(index)]),
    calls,
  );
});

test("Python: own code is what lies under the project's root, and keeps its folders", async (t) => {
  const folder = scratchFolder(t, {
    'elsewhere/slow.py': 'import time\ndef call(): time.sleep(0.05)',
    'repository/perf/loadlab.yaml': '',
    'repository/shop/main.py': `import slow
def application(environ):
    slow.call()
while True:
    application(${ENVIRON})`,
  });
  const prepared = { command, args: ['../shop/main.py'], folder: join(folder, 'repository', 'perf') };
  const variables = { LOADLAB_PROJECT: join(folder, 'repository'), PYTHONPATH: join(folder, 'elsewhere') };
  assert.equal(await firstBlamed(await startProbed(t, python, prepared, variables)), 'shop/main.py:3 sleep');
});

for (const [what, code, hasClients] of [
  ['a server that only computes', 'import http.server, urllib.request', undefined],
  ['a database driver', 'import sqlite3', true],
  ['urlopen', 'import urllib.request; urllib.request.urlopen("data:,")', true],
  [
    'a request of http.client',
    `import http.client, socket
silent = socket.create_server(("127.0.0.1", 0))
connection = http.client.HTTPConnection(*silent.getsockname())
connection.request("GET", "/")
connection.getresponse()`,
    true,
  ],
]) {
  test(`Python: with ${what}, hasClients is ${hasClients}`, async (t) => {
    const service = await startProbed(t, python, project(t, { 'main.py': `${code}\ninput()` }));
    const latest = () => service.readings()[1] && service.readings().at(-1);
    await until(() => latest() && (!hasClients || latest().hasClients));
    assert.equal(latest().hasClients, hasClients);
  });
}
