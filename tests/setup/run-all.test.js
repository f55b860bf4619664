// The scripts run in a small checkout whose `loadlab` only tells how it was started. tests/package runs the real one.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { bundledPath } from '../../dist/paths.js';
import { ensurePowerShell } from './powershell.js';
import { folderWith, needsShell } from './support.js';

const AWKWARD = [
  '--stages=2s:20,1s:0',
  '--json',
  '-',
  'say "hi" à 你',
  '',
  'C:\\a b\\',
  'a\\"b c',
  '*',
  'p95<1s',
  '$HOME',
];

const TELLING = `
  console.log(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), pid: process.pid }));
  process.exitCode = 7;`;

function lockFile(version) {
  const root = { dependencies: { part: 'file:part' } };
  const packages = { '': root, 'node_modules/part': { resolved: 'part', link: true }, part: { version } };
  return JSON.stringify({ lockfileVersion: 3, packages });
}

function checkout(context, files = {}) {
  const root = folderWith(context, {
    'package.json': JSON.stringify({
      type: 'module',
      engines: { node: '>=20.9' },
      dependencies: { part: 'file:part' },
    }),
    'package-lock.json': lockFile('1.0.0'),
    'part/package.json': '{ "version": "1.0.0" }',
    'tsconfig.json': '{}',
    'tools/source.ts': '',
    'scripts/build.js': `import { mkdirSync } from 'node:fs'; mkdirSync('dist', { recursive: true }); console.log('built');`,
    'bin/loadlab.js': TELLING,
    ...files,
  });
  for (const file of ['run-all.sh', 'run-all.ps1', 'scripts/ready.js']) cpSync(bundledPath(file), join(root, file));
  return root;
}

const runAll = (root, args = [], options = {}) => execa(join(root, 'run-all.sh'), args, { reject: false, ...options });

test(
  'run-all.sh becomes loadlab, with the same arguments and folder, also through a link',
  needsShell,
  async (context) => {
    const cwd = folderWith(context);
    symlinkSync(join(checkout(context), 'run-all.sh'), join(cwd, 'run-all.sh'));
    const script = runAll(cwd, AWKWARD, { cwd });
    const { stdout, exitCode } = await script;
    // The same process id means that signals reach loadlab itself.
    assert.deepEqual(JSON.parse(stdout), { args: ['run', ...AWKWARD], cwd, pid: script.pid });
    assert.equal(exitCode, 7);
  },
);

test('run-all.sh installs and builds only when something changed', needsShell, async (context) => {
  const root = checkout(context);
  const steps = async () => (await runAll(root)).stderr.match(/^(Installing|Building)/gm) ?? [];
  assert.deepEqual(await steps(), ['Installing', 'Building']);
  assert.deepEqual(await steps(), []);
  writeFileSync(join(root, 'tools/source.ts'), '// changed');
  assert.deepEqual(await steps(), ['Building']);
  writeFileSync(join(root, 'part/package.json'), '{ "version": "1.0.1" }');
  writeFileSync(join(root, 'package-lock.json'), lockFile('1.0.1'));
  assert.deepEqual(await steps(), ['Installing', 'Building']);
});

test("an install leaves alone another checkout's packages that node_modules links to", needsShell, async (context) => {
  const [root, others] = [checkout(context), folderWith(context, { 'kept/package.json': '{}' })];
  symlinkSync(others, join(root, 'node_modules'));
  assert.equal((await runAll(root)).exitCode, 7);
  assert.deepEqual(readdirSync(others), ['kept']);
});

const ALREADY_INSTALLED = { 'node_modules/.package-lock.json': lockFile('1.0.0') };

test('run-all.sh stops with the cause if Node is missing or old, or the build fails', needsShell, async (context) => {
  for (const [files, env, cause] of [
    [{}, { PATH: folderWith(context) }, /there is no node on PATH/],
    [{ 'package.json': '{ "type": "module", "engines": { "node": ">=100" } }' }, {}, /needs Node 100 or newer/],
    [{ ...ALREADY_INSTALLED, 'scripts/build.js': 'process.exit(1)' }, {}, /`node scripts\/build.js` failed/],
  ]) {
    const { stdout, stderr, exitCode } = await runAll(checkout(context, files), [], { env });
    assert.match(stderr, cause);
    assert.deepEqual([stdout, exitCode], ['', 3]);
  }
});

test('a signal during the build ends run-all.sh before any load starts', needsShell, async (context) => {
  const build = `import { mkdirSync } from 'node:fs'; mkdirSync('dist');`;
  const script = runAll(checkout(context, { ...ALREADY_INSTALLED, 'scripts/build.js': build }));
  await once(script.stderr, 'data');
  script.kill('SIGTERM');
  const { stdout, exitCode } = await script;
  assert.deepEqual([stdout, exitCode], ['', 130]);
});

async function powerShell(args, cwd) {
  const { command, args: options, env } = await ensurePowerShell();
  return execa(command, [...options, ...args], { cwd, env, reject: false });
}

test('run-all.ps1 as a file installs, builds, and passes on arguments, folder and exit code', async (context) => {
  const cwd = folderWith(context);
  const { stdout, stderr, exitCode } = await powerShell(
    ['-File', join(checkout(context), 'run-all.ps1'), ...AWKWARD],
    cwd,
  );
  const started = JSON.parse(stdout);
  assert.deepEqual([started.args, started.cwd, exitCode], [['run', ...AWKWARD], cwd, 7]);
  assert.match(stderr, /Installing npm packages[^]*Building loadlab/);
});

test('run-all.ps1 at the prompt keeps lists and numbers as typed, and its output can be captured', async (context) => {
  const quoted = AWKWARD.map((argument) => `'${argument}'`).join(' ');
  const typed = `
    $ErrorActionPreference = 'Stop'
    $output = & '${join(checkout(context, ALREADY_INSTALLED), 'run-all.ps1')}' 20s:600,10s:0 1.50 1d ${quoted}
    "[$output, $LASTEXITCODE]"`;
  const { stdout } = await powerShell(['-Command', typed]);
  const [{ args }, exitCode] = JSON.parse(stdout);
  assert.deepEqual([args, exitCode], [['run', '20s:600,10s:0', '1.50', '1d', ...AWKWARD], 7]);
});

test('after Ctrl-C, run-all.ps1 lets loadlab finish and exits with 130', needsShell, async (context) => {
  const interrupted = `
    process.on('SIGINT', () => setTimeout(() => (console.log('kept the results'), process.exit(130)), 300));
    setTimeout(() => {}, 10_000);
    process.kill(process.ppid, 'SIGINT');
    process.kill(process.pid, 'SIGINT');`;
  const root = checkout(context, { ...ALREADY_INSTALLED, 'bin/loadlab.js': interrupted });
  const { stdout, exitCode } = await powerShell(['-File', join(root, 'run-all.ps1')]);
  assert.deepEqual([stdout.trim(), exitCode], ['kept the results', 130]);
});

test('run-all.ps1 is ASCII, since Windows PowerShell reads a file without a byte-order mark in the local code page', () => {
  assert.doesNotMatch(readFileSync(bundledPath('run-all.ps1'), 'utf8'), /\P{ASCII}/u);
});
