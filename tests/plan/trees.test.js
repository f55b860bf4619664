import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join, normalize } from 'node:path';
import { test } from 'node:test';
import { copyOf } from '../../dist/run/against/copies.js';
import { redirected } from '../../dist/run/against/environment.js';
import { programOnPath } from '../../dist/run/against/programs.js';
import { findRevision } from '../../dist/run/git/repository.js';
import { inWorktree } from '../../dist/run/git/worktree.js';
import { committed } from '../run/repository.js';
import { assertRefused, loadlab, workFolder } from '../run/support.js';

test("git's advice on a repository that another user owns is passed on", async (t) => {
  const { folder } = await committed(t, { 's.yaml': { command: 'node s.js', route: '/', rate: 1, duration: '1s' } });
  const env = {
    GIT_TEST_ASSUME_DIFFERENT_OWNER: '1',
    GIT_CONFIG_GLOBAL: join(folder, 'none'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const run = (...flags) => loadlab(folder, ['run', 's.yaml', '--dry-run', ...flags], { env });
  assertRefused(await run('--against', 'main'), /git config --global --add safe\.directory/);
  assert.match((await run()).stderr, /will name no commit[^]*safe\.directory/);
});

test('a filter that installs hooks, as Git LFS does, leaves nothing behind', async (t) => {
  const { folder, git } = await committed(t, { '.gitattributes': '*.bin filter=large\n', 'a.bin': 'a' });
  await git('config', 'filter.large.smudge', 'mkdir -p "$(git config core.hooksPath)" && cat');
  const temporary = workFolder(t);
  const during = await inWorktree(await findRevision(folder, 'main'), join(temporary, 'tree'), async () =>
    readdirSync(temporary),
  );
  assert.deepEqual([during.length, readdirSync(temporary)], [2, []]);
});

test("variables that lead into the working tree lead into the ref's, where it has that path", (t) => {
  const [working, ref, cargo] = [0, 1, 2].map(() => realpathSync(workFolder(t)));
  for (const root of [working, ref]) {
    mkdirSync(join(root, 'src'));
    writeFileSync(join(root, 'hook.js'), '');
  }
  const list = (...paths) => paths.join(delimiter);
  const env = {
    PATH: list(join(working, 'bin'), `${working}-tools`, join(cargo, 'release')),
    PYTHONPATH: list(join(working, 'src'), 'lib'),
    NODE_OPTIONS: `--require "${join(working, 'hook.js')}" --no-warnings`,
    CARGO_TARGET_DIR: cargo,
    DATABASE: join(working, 'ignored.db'),
    HOME: working,
  };
  const ownCargo = join(ref, '.loadlab-cargo');
  assert.deepEqual(redirected(env, working, ref), {
    PATH: list(
      join(ref, 'bin'),
      join(working, 'bin'),
      `${working}-tools`,
      join(ownCargo, 'release'),
      join(cargo, 'release'),
    ),
    PYTHONPATH: list(join(ref, 'src'), 'lib'),
    NODE_OPTIONS: `--require "${join(ref, 'hook.js')}" --no-warnings`,
    CARGO_TARGET_DIR: ownCargo,
  });
});

test('where processes cannot be looked into, the program and its script are found by PATH', async (t) => {
  const cwd = realpathSync(workFolder(t, { 'my server.js': '' }));
  const env = { PATH: join(process.execPath, '..') };
  assert.deepEqual(await programOnPath({ command: 'MODE=a node --no-warnings "my server.js"', cwd, env }), [
    {
      executable: realpathSync(process.execPath),
      args: ['--no-warnings', 'my server.js'],
      files: [join(cwd, 'my server.js')],
    },
  ]);
});

test('an installed file is told by its name and content from the files of other packages', (t) => {
  const code = (last) => `import os\nimport sys\n${last}\n`;
  const treeOf = (files) => {
    const paths = Object.keys(files).map((path) => normalize(path));
    const sources = new Map(
      paths.map((path) => [basename(path), paths.filter((each) => basename(each) === basename(path))]),
    );
    return { root: workFolder(t, files), sources };
  };
  const own = treeOf({ 'src/shop/app.py': code('ours'), 'src/shop/__init__.py': '', 'moved/cart.py': code('ours') });
  const other = treeOf({ 'src/shop/app.py': code('theirs'), 'cart.py': code('theirs'), 'vendor/six.py': code('six') });
  const versionOf = (name, text) => {
    const path = join('site-packages', name);
    return copyOf(join(workFolder(t, { [path]: text }), path), own, other)?.version;
  };
  assert.equal(versionOf('shop/app.py', code('ours')), 'own');
  assert.equal(versionOf('shop/app.py', code('theirs')), 'other');
  assert.equal(versionOf('shop/app.py', code('older')), 'neither');
  assert.equal(versionOf('cart.py', code('theirs')), 'neither');
  assert.equal(versionOf('six.py', code('six')), 'absent');
  assert.equal(versionOf('flask/app.py', code('theirs')), undefined);
  assert.equal(versionOf('app.py', 'class App: pass'), undefined);
  assert.equal(versionOf('shop/__init__.py', ''), undefined);
});
