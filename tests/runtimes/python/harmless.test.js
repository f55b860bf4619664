// Each program of harmless/ must do under the probe exactly what it does alone.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { python } from '../../../dist/runtimes/python/attach.js';
import { startProbed } from '../probed.js';
import { freeThreaded, withServers } from './builds.js';
import { prepareService } from './service.js';

const folder = join(import.meta.dirname, 'harmless');
const newest = join(await freeThreaded(), 'python');
const PYTHONS = {
  "the machine's Python": { command: (await prepareService()).command },
  'Python 3.12': { command: join(await withServers(), 'python') },
  'Python 3.14 with the GIL': { command: newest, env: { PYTHON_GIL: '1' } },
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

for (const [name, build] of Object.entries(PYTHONS)) {
  test(`${name} runs each program as it does alone`, { concurrency: 3 }, async (t) => {
    const { stdout } = await execa(build.command, ['startup.py'], { cwd: folder, env: build.env });
    const each = Object.entries({ ...PRINTS, 'startup.py': `${stdout}\n` }).map(([file, printed]) =>
      t.test(file, async (t) => assert.deepEqual(await check(t, build, file, printed), [])),
    );
    await Promise.all(each);
  });
}

for (const [PYTHON_GIL, reason] of [
  ['0', /did not watch threads.*without the GIL/],
  ['1', /did not watch threads.*subinterpreters/],
]) {
  test(`Python: with PYTHON_GIL=${PYTHON_GIL} subinterpreters run, and the probe says what it left out`, async (t) => {
    const printed = `${Array(4).fill(5888890).join(' ')}\npool closed\n`;
    const problems = await check(t, { command: newest, env: { PYTHON_GIL } }, 'subinterpreters.py', printed);
    assert.equal(problems.length, 1);
    assert.match(problems[0], reason);
  });
}
