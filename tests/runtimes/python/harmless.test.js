// Each program of harmless/ must do under the probe exactly what it does alone.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { python } from '../../../dist/runtimes/python/attach.js';
import { startProbed } from '../probed.js';
import { matrix } from '../../wide.js';
import { freeThreaded, newest, withServers } from './builds.js';
import { prepareService } from './service.js';

const folder = join(import.meta.dirname, 'harmless');
const PYTHONS = {
  "the machine's Python": { command: (await prepareService()).command },
  'Python 3.12': { command: join(await withServers(), 'python') },
  'Python 3.14': { command: join(await newest(), 'python') },
};
const PRINTS = {
  'signals.py': 'reloaded 0\n'.repeat(3),
  'variables.py': 'None None None None\nNone\n',
  'finalizers.py': 'True\n',
  'interrupted.py': 'timed out\n',
  'settings.py': '{(0.25, 900, True)}\n800\n',
  'forks.py': '0 0 0\nTrue\n',
};

async function check(t, build, file, printed) {
  const service = await startProbed(t, python, { ...build, args: [file], folder });
  assert.deepEqual(await service.ended, { code: 0, signal: null, printed });
  return service.readings().flatMap(({ problem }) => problem ?? []);
}

for (const [name, build] of matrix(Object.entries(PYTHONS))) {
  test(`${name} runs each program as it does alone`, { concurrency: 3 }, async (t) => {
    const { stdout } = await execa(build.command, ['startup.py'], { cwd: folder });
    const each = Object.entries({ ...PRINTS, 'startup.py': `${stdout}\n` }).map(([file, printed]) =>
      t.test(file, async (t) => assert.deepEqual(await check(t, build, file, printed), [])),
    );
    await Promise.all(each);
  });
}

for (const [name, build, reason] of [
  ['Free-threaded Python', freeThreaded, /did not watch threads.*free-threaded/],
  ['Python 3.14', newest, /did not watch threads.*subinterpreters/],
]) {
  test(`${name} runs subinterpreters, and the probe says what it left out`, async (t) => {
    const printed = `${Array(4).fill(5888890).join(' ')}\npool closed\n`;
    const problems = await check(t, { command: join(await build(), 'python') }, 'subinterpreters.py', printed);
    assert.equal(problems.length, 1);
    assert.match(problems[0], reason);
  });
}
