// Runs the tutorial's commands as they are written. tests/package covers installing.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { bundledPath } from '../../dist/paths.js';
import { program, workFolder } from './support.js';

const tutorial = readFileSync(bundledPath('docs', 'tutorial.md'), 'utf8');
const [, copy, run, regress, restore] = [...tutorial.matchAll(/^```sh\n(.*?)^```/gms)].map((match) => match[1]);

test('the tutorial fails the gate on its N+1 query, and passes once that is reverted', async (t) => {
  const folder = workFolder(t, { gitconfig: '[user]\nname = Test\nemail = test@example.com\n' });
  cpSync(bundledPath('examples'), join(folder, 'loadlab', 'examples'), { recursive: true });
  const env = { GIT_CONFIG_GLOBAL: join(folder, 'gitconfig'), PROGRAM: program };

  async function follow(commands, place, expectedCode) {
    const script = `loadlab() { node "$PROGRAM" "$@"; }\n${commands}`;
    const options = { cwd: join(folder, place), env, reject: false, all: true };
    const { exitCode, all, stdout } = await execa('sh', ['-ec', script], options);
    assert.equal(exitCode, expectedCode, all);
    return stdout.replace(/\s+/g, ' ');
  }

  await follow(copy, 'loadlab', 0);
  await follow(run, 'shop', 0);
  const verdict = await follow(regress, 'shop', 1);
  assert.match(verdict, /FROM customers WHERE id = \?/);
  assert.ok(verdict.includes(/`(server\.js:\d+)`/.exec(tutorial)[1]), verdict);
  await follow(restore, 'shop', 0);
});
