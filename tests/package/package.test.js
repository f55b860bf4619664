import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { bundledPath } from '../../dist/paths.js';
import { ensurePowerShell } from '../setup/powershell.js';
import { folderWith } from '../setup/support.js';
import { wide } from '../wide.js';

const BRIEF_SPIKE = ['spike', '--stages', '2s:20', '--variant', 'Task.Delay, 16 threads', '--json', '-'];

/** A copy of the working tree as it stands, with what is not yet committed and without what git ignores. */
async function copyOfCheckout(context) {
  const copy = folderWith(context);
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const file of (await execa('git', listing, { cwd: bundledPath() })).stdout.split('\0')) {
    if (file && existsSync(bundledPath(file))) cpSync(bundledPath(file), join(copy, file));
  }
  return copy;
}

async function copyWithPackages(context) {
  const copy = await copyOfCheckout(context);
  symlinkSync(bundledPath('node_modules'), join(copy, 'node_modules'), 'junction');
  return copy;
}

async function tarball(context) {
  const cwd = await copyWithPackages(context);
  const { stdout } = await execa('npm', ['pack', '--silent'], { cwd });
  return join(cwd, stdout);
}

async function gitUrl(context) {
  const cwd = await copyOfCheckout(context);
  const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  for (const command of [['init'], ['add', '.'], ['commit', '--message=Test']]) {
    await execa('git', [...settings.flatMap((setting) => ['-c', setting]), ...command], { cwd });
  }
  return `git+${pathToFileURL(cwd)}`;
}

/** A folder's time changes too when a file is written into it and removed again. */
function changeTimes(folder) {
  const paths = ['.', ...readdirSync(folder, { recursive: true })];
  return Object.fromEntries(paths.map((path) => [path, statSync(join(folder, path)).mtimeMs]));
}

/** Checks the output of a brief spike, and gives its summary and its result folder. */
function checkSpike(json, cwd) {
  const { summary } = JSON.parse(json).variants[0].runs[0];
  assert.ok(summary.succeeded >= 10 && summary.failed === 0, JSON.stringify(summary));
  const batches = join(cwd, 'results', 'spike');
  return { summary, batch: join(batches, readdirSync(batches)[0]) };
}

async function installAndUse(context, specifier) {
  const cwd = folderWith(context, { 'package.json': '{}' });
  await execa('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', specifier], { cwd });
  const installed = join(cwd, 'node_modules', 'loadlab');
  const before = changeTimes(installed);
  const loadlab = async (...args) => (await execa(join(dirname(installed), '.bin', 'loadlab'), args, { cwd })).stdout;

  const { summary, batch } = checkSpike(await loadlab('run', ...BRIEF_SPIKE), cwd);
  const rebuilt = JSON.parse(await loadlab('report', batch, '--file', 'again.html', '--json', '-'));
  assert.deepEqual(rebuilt.variants[0].runs[0].summary, summary);
  assert.match(readFileSync(join(cwd, 'again.html'), 'utf8'), /Task\.Delay, 16 threads/);
  assert.deepEqual(changeTimes(installed), before);
  return cwd;
}

async function useAsLibrary(cwd) {
  for (const file of ['use-library.mjs', 'use-library.mts']) cpSync(join(import.meta.dirname, file), join(cwd, file));
  const { all } = await execa(process.execPath, ['use-library.mjs'], { cwd, all: true, timeout: 240_000 });
  assert.equal(all, '');
  const tsc = [bundledPath('node_modules', 'typescript', 'bin', 'tsc'), '--strict', '--noEmit', '--module', 'nodenext'];
  await execa(process.execPath, [...tsc, 'use-library.mts'], { cwd });
}

// Much of each is waiting, for the registry or for the load.
test('outside the checkout', { concurrency: true }, (suite) =>
  Promise.all([
    suite.test(
      'the tarball works as a command and as a typed library, and writes nothing into the package',
      async (context) => {
        await useAsLibrary(await installAndUse(context, await tarball(context)));
      },
    ),

    suite.test('an install from a git URL works as a command', wide, async (context) => {
      await installAndUse(context, await gitUrl(context));
    }),

    suite.test('a global install from a git URL works once it is packed', wide, async (context) => {
      const cwd = folderWith(context);
      const { stdout: packed } = await execa('npm', ['pack', '--silent', await gitUrl(context)], { cwd });
      await execa('npm', ['install', '--global', '--prefix', cwd, '--prefer-offline', '--no-audit', packed], { cwd });
      const { stdout } = await execa(join(cwd, 'bin', 'loadlab'), ['run', 'spike', '--dry-run'], { cwd });
      assert.match(stdout, /Thread\.Sleep/);
    }),

    suite.test(
      "run-all.ps1 builds a new checkout, and runs the spike in the caller's folder",
      wide,
      async (context) => {
        const { command, args, env } = await ensurePowerShell();
        const script = join(await copyWithPackages(context), 'run-all.ps1');
        const cwd = folderWith(context);
        const { stdout } = await execa(command, [...args, '-File', script, ...BRIEF_SPIKE], { cwd, env });
        assert.ok(existsSync(join(checkSpike(stdout, cwd).batch, 'report.html')));
      },
    ),
  ]),
);
