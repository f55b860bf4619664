import assert from 'node:assert/strict';
import { delimiter } from 'node:path';
import { test } from 'node:test';
import { python } from '../../../dist/runtimes/python/attach.js';
import { firstRuns, reportOf, workFolder } from '../../run/support.js';
import { blame, highest, scratchFolder, startProbed, until } from '../probed.js';
import { matrix } from '../../wide.js';
import { withServers } from './builds.js';

const PATH = [await withServers(), process.env.PATH].join(delimiter);
const FILES = {
  'app.py': `import ctypes, time
libc = ctypes.CDLL(None)

def application(environ, start_response):
    path = environ["PATH_INFO"]
    if path == "/sleep":
        time.sleep(0.3)
    if path == "/c-wait":
        libc.usleep(60000)  # as a C database driver waits
    start_response("200 OK", [("Content-Length", "2"), ("Connection", "close")])
    return [b"ok"]`,
  'hooked.py': `import uwsgi
from app import application
assert not hasattr(uwsgi, "post_fork_hook")
uwsgi.post_fork_hook = lambda: print("own hook", flush=True)`,
  'pywsgi.py': `from gevent import monkey; monkey.patch_all()
import os, app, gevent.pywsgi
gevent.pywsgi.WSGIServer(("127.0.0.1", int(os.environ["PORT"])), app.application, log=None).serve_forever()`,
  'greenlets.py': `import app, greenlet
while True:
    greenlet.greenlet(app.application).switch({"PATH_INFO": "/sleep"}, lambda *_: None)`,
};
const UWSGI = 'uwsgi --http-socket 127.0.0.1:$PORT --die-on-term --disable-logging --master';

async function runOf(t, scenario) {
  const folder = workFolder(t, { ...FILES, 's.yaml': { ...scenario, duration: '6s' } });
  return firstRuns(await reportOf(folder, ['run', 's.yaml'], { env: { PATH } }))[0];
}

function assertBlames({ diagnoses, culprits }, cause, line) {
  const found = [diagnoses[0].cause, culprits[0]?.file, culprits[0]?.line];
  assert.deepEqual(found, [cause, 'app.py', line], JSON.stringify({ diagnoses, culprits }));
}

test("uWSGI's workers starve at the line that sleeps", async (t) => {
  const run = await runOf(t, { command: `${UWSGI} --wsgi-file app.py --processes 2`, route: '/sleep', rate: 10 });
  assertBlames(run, 'thread-pool-starvation', 7);
});

test("gevent's loop is blocked at the line that waits in C", async (t) => {
  const command = 'gunicorn -b 127.0.0.1:$PORT -k gevent -w 1 app:application';
  assertBlames(await runOf(t, { command, route: '/c-wait', rate: 20 }), 'event-loop-blocked', 9);
});

const start = (t, command) =>
  startProbed(t, python, { command: 'sh', args: ['-c', `exec ${command}`], folder: scratchFolder(t, FILES) }, { PATH });
const problemsOf = (service) => service.readings().flatMap(({ problem }) => problem ?? []);

for (const [options, workers, threads] of matrix([
  ['--processes 2 --lazy-apps', 2, 1],
  ['--processes 2 --py-call-uwsgi-fork-hooks', 2, 1],
  ['--enable-threads --threads 3', 1, 3],
])) {
  test(`uWSGI with ${options}: each worker has one probe, and its pool's size`, async (t) => {
    const service = await start(t, `${UWSGI} --wsgi-file app.py ${options}`);
    assert.equal(await service.load({ path: '/sleep', ms: 1500 }), 0);
    const asleep = () => service.samples().filter(({ activity }) => activity === 'sleep');
    await until(() => new Set(asleep().map(({ pid }) => pid)).size === workers);
    const [{ at, ms }] = blame(service.samples());
    assert.deepEqual([at, highest(service.readings(), 'maxThreads')], ['app.py:7 sleep', threads]);
    const { 0: first, length } = service.readings().filter(({ pid }) => pid === asleep()[0].pid);
    assert.ok(length <= 3 + (Date.now() - first.timeMs) / 500, `${length} readings, ${ms} ms asleep`);
  });
}

test("uWSGI runs the service's own post_fork_hook beside the probe's", async (t) => {
  const service = await start(t, `${UWSGI} --wsgi-file hooked.py --processes 2`);
  await until(() => new Set(service.readings().map(({ pid }) => pid)).size === 3);
  assert.equal(await service.request('/'), 200);
  service.child.kill('SIGTERM');
  const { code, printed } = await service.ended;
  assert.deepEqual([code, printed.match(/own hook/g)?.length], [0, 2], printed);
});

for (const command of matrix([
  'python pywsgi.py',
  'env GEVENT_LOOP=libuv python pywsgi.py',
  `${UWSGI} --wsgi-file app.py --gevent 20`,
])) {
  test(`gevent's loop is timed under ${command}`, async (t) => {
    const service = await start(t, command);
    assert.equal(await service.load({ path: '/c-wait', ms: 1800 }), 0);
    assert.equal(blame(service.samples())[0].at, 'app.py:9 wait');
    assert.ok(highest(service.readings(), 'loopDelayMs') >= 40);
    assert.deepEqual([highest(service.readings(), 'busyThreads'), problemsOf(service)], [-Infinity, []]);
  });
}

test('a loop that the probe does not know is reported, and is not taken for a pool', async (t) => {
  const service = await start(t, 'python greenlets.py');
  await until(() => problemsOf(service).length > 0);
  assert.match(problemsOf(service)[0], /did not watch the event loop/);
  assert.equal(highest(service.readings(), 'busyThreads'), -Infinity);
});

test("nothing follows from a wrapper's silence when the server has no probe", async (t) => {
  const wrapper = `import asyncio, os
async def main():
    env = {**os.environ, "PYTHONPATH": ""}
    await (await asyncio.create_subprocess_exec("python", "pywsgi.py", env=env)).wait()
asyncio.run(main())`;
  const scenario = { command: 'python wrapper.py', route: '/c-wait', rate: 20, duration: '4s' };
  const folder = workFolder(t, { ...FILES, 'wrapper.py': wrapper, 's.yaml': scenario });
  const words = JSON.stringify(await reportOf(folder, ['run', 's.yaml'], { env: { PATH } }));
  assert.match(words, /No probe loaded into process \d+, which takes the requests/);
  assert.doesNotMatch(words, /on no thread|concurrency limit/);
});
