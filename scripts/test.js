// Runs every test file, or those under the given paths, one at a time: tests of real load need the cores to themselves.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join, normalize } from 'node:path';

await import('./build.js');

const wanted = process.argv.slice(2).map((path) => normalize(path));
const files = readdirSync('tests', { recursive: true, encoding: 'utf8' })
  .map((file) => join('tests', file))
  .filter((file) => file.endsWith('.test.js') && (wanted.length === 0 || wanted.some((path) => file.startsWith(path))))
  .sort();
if (files.length === 0) throw new Error(`No test file under ${wanted.join(', ')}.`);

const options = ['--test', '--test-concurrency=1', '--test-reporter=spec'];
process.exitCode = spawnSync(process.execPath, [...options, ...files], { stdio: 'inherit' }).status ?? 1;
