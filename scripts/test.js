// Runs the tests: all, `fast`, or those under the given paths. `wide` adds the wide matrices to any of these.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, normalize, sep } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The folders of tests/ that start no engine, browser or command. */
const FAST = ['analyze', 'read', 'render', 'scenario', 'text'];

await import('./build.js');

const words = process.argv.slice(2);
const isWide = words.includes('wide');
const wanted = words
  .filter((word) => word !== 'wide')
  .flatMap((word) => (word === 'fast' ? FAST.map((folder) => join('tests', folder)) : normalize(word)));
const files = readdirSync('tests', { recursive: true, encoding: 'utf8' })
  .map((file) => join('tests', file))
  .filter((file) => file.endsWith('.test.js') && (wanted.length === 0 || wanted.some((path) => file.startsWith(path))))
  .filter((file) => isWide || !file.includes('.wide.'))
  .sort();
if (files.length === 0) throw new Error(`No test file under ${wanted.join(', ')}.`);

/**
 * Joins test files into one a core. Loading and warming up the product for each would be half of the fast tier's time.
 * @param {string[]} parts
 */
function joined(parts) {
  const folder = mkdtempSync(join(tmpdir(), 'loadlab-tests-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return Array.from({ length: Math.min(parts.length, availableParallelism()) }, (_, core) => {
    const file = join(folder, `tests-${core}.mjs`);
    const share = parts.filter((_, index) => index % availableParallelism() === core);
    writeFileSync(file, share.map((part) => `import ${JSON.stringify(pathToFileURL(part))};\n`).join(''));
    return file;
  });
}

const fast = files.filter((file) => FAST.includes(file.split(sep)[1] ?? ''));
// These judge times, so they need the cores to themselves.
const alone = files.filter((file) => file.includes('.alone.'));
const groups = [
  { files: joined(fast), concurrency: availableParallelism() },
  { files: files.filter((file) => !fast.includes(file) && !alone.includes(file)), concurrency: 2 },
  { files: alone, concurrency: 1 },
];
const env = { ...process.env, ...(isWide && { LOADLAB_TEST_WIDE: '1' }) };
for (const { files, concurrency } of groups.filter((group) => group.files.length > 0)) {
  const options = ['--test', `--test-concurrency=${concurrency}`, '--test-reporter=spec'];
  if (spawnSync(process.execPath, [...options, ...files], { stdio: 'inherit', env }).status !== 0) process.exitCode = 1;
}
