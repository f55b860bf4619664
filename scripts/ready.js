// Makes a checkout ready to run, for run-all.sh and run-all.ps1: checks Node, and installs and builds when needed.
// It runs before any package is installed and perhaps on an old Node, so it uses only what Node 14 has.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILT_FROM = join('dist', '.built-from');
// npm writes this file last, so an interrupted install has none.
const INSTALLED = join('node_modules', '.package-lock.json');

/** @param {string} file */
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(3);
}

/**
 * @param {string} command
 * @param {string} activity
 */
function run(command, activity) {
  console.error(activity);
  // Stdout is kept for results. npm is a batch file on Windows, and needs the shell.
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
  if (status !== 0) fail(`\`${command}\` failed in ${process.cwd()}. Mend the cause shown above, and try again.`);
}

function isInstalled() {
  if (!existsSync(INSTALLED)) return false;
  const installed = readJson(INSTALLED).packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesUnder(join(path, name))) : [path];
}

function hashOfSources() {
  const hash = createHash('sha256');
  for (const file of ['tools', 'scripts', 'package-lock.json', 'tsconfig.json'].flatMap(filesUnder)) {
    hash.update(`\0${file}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const oldestNode = readJson('package.json').engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldestNode, 'en', { numeric: true }) < 0) {
  fail(
    `loadlab needs Node ${oldestNode} or newer, and this is ${process.versions.node}. Get it at https://nodejs.org.`,
  );
}

if (!isInstalled()) {
  // Where node_modules is a link to another checkout's, this removes the link. npm would empty what it leads to.
  rmSync('node_modules', { recursive: true, force: true });
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund', 'Installing npm packages');
}

const sources = hashOfSources();
if (!existsSync(BUILT_FROM) || readFileSync(BUILT_FROM, 'utf8') !== sources) {
  run('node scripts/build.js', 'Building loadlab');
  writeFileSync(BUILT_FROM, sources);
}
