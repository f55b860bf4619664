import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { cacheFolder, fillOnce, isFilled } from '../../dist/setup/cache.js';
import { provide } from '../../dist/setup/provide.js';
import { micromamba } from '../../dist/setup/recipes/micromamba.js';
import { recipes } from '../../dist/setup/tools.js';
import { folderWith, inLoadlab, serve } from './support.js';

const LOADLAB_MICROMAMBA = (await provide(micromamba)).command;
const installK6 = 'console.log((await install(recipes.k6)).version)';

test('a killed install does not count, and of two loadlabs that follow, one does it again', async (context) => {
  const env = { LOADLAB_MICROMAMBA, LOADLAB_CACHE: folderWith(context) };
  const prefix = join(env.LOADLAB_CACHE, `k6-${recipes.k6.pinnedVersion}`);
  // Spares the download of conda-forge's index.
  const index = join('conda', 'pkgs', 'cache');
  if (existsSync(join(cacheFolder(), index))) {
    cpSync(join(cacheFolder(), index), join(env.LOADLAB_CACHE, index), { recursive: true, preserveTimestamps: true });
  }

  const killed = inLoadlab(installK6, env);
  while (!existsSync(prefix) && killed.exitCode === null) await setTimeout(5);
  killed.kill('SIGKILL');
  assert.equal((await killed).signal, 'SIGKILL');
  assert.equal(isFilled(prefix), false);

  writeFileSync(join(prefix, 'left over'), '');
  // Spares the wait until the lock is stale.
  utimesSync(`${prefix}.lock`, 0, Date.now() / 1000 - 19);
  const both = await Promise.all([inLoadlab(installK6, env), inLoadlab(installK6, env)]);
  for (const { stdout, stderr } of both) assert.equal(stdout, recipes.k6.pinnedVersion, stderr);
  assert.equal(both.filter(({ stderr }) => stderr.includes('from conda-forge')).length, 1);
  assert.ok(both.some(({ stderr }) => stderr.includes('Waiting for another loadlab')));
  assert.equal(existsSync(join(prefix, 'left over')), false);
});

async function withMirror(context, respond) {
  const { url, asked } = await serve(context, respond);
  const home = folderWith(context, { '.condarc': `mirrored_channels:\n  conda-forge: [${url}/mirror]\n` });
  const unset = { CONDARC: undefined, MAMBARC: undefined, XDG_CONFIG_HOME: undefined };
  const env = { ...unset, HOME: home, USERPROFILE: home, LOADLAB_MICROMAMBA, LOADLAB_CACHE: folderWith(context) };
  return { asked, home, env };
}

test("the user's mirror is used, its failure is explained, and the home folder stays as it was", async (context) => {
  const { asked, home, env } = await withMirror(context, (_, response) => response.writeHead(404).end());
  const { stderr, exitCode } = await inLoadlab(installK6, env);
  assert.match(asked.join(' '), /\/mirror\/noarch\/repodata/);
  assert.match(stderr, /k6 1\.2\.3 could not be installed\. micromamba failed\.\n[^]* {2}\| .*404/);
  assert.match(stderr, /install it yourself.*\n {2}(curl|brew|winget) /);
  assert.equal(exitCode, 3);
  assert.deepEqual(readdirSync(home), ['.condarc']);
});

test(
  'Ctrl-C ends an install that hangs, and frees the lock',
  { skip: process.platform === 'win32' },
  async (context) => {
    const { env } = await withMirror(context, () => loadlab.kill('SIGINT'));
    const loadlab = inLoadlab(installK6, env);
    assert.equal((await loadlab).exitCode, 130);
    assert.deepEqual(readdirSync(env.LOADLAB_CACHE), ['conda']);
  },
);

test('a folder of the cache is filled once, and again after a failure or a move', async (context) => {
  const [folder, moved] = ['first', 'moved'].map((name) => join(folderWith(context), name));
  const filled = [];
  const fill = (path) => fillOnce(path, 'a test', async () => filled.push(path) && mkdirSync(path));
  const failing = async () => {
    mkdirSync(folder);
    throw new Error('Halfway.');
  };
  await assert.rejects(fillOnce(folder, 'a test', failing), /Halfway/);
  await fill(folder);
  await fill(folder);
  renameSync(folder, moved);
  await fill(moved);
  assert.deepEqual(filled, [folder, moved]);
});

test('a cache that cannot be written names the setting that moves it', async (context) => {
  const folder = join(folderWith(context, { file: '' }), 'file', 'tool');
  await assert.rejects(fillOnce(folder, 'a test', assert.fail), /The cache cannot be written .*Set LOADLAB_CACHE/);
});
