// Usage: node bench/quick.js [CHECKOUT...]. Times only the JMeter CSV: against DuckDB, and against other built checkouts.
import { execSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeJmeterCsv } from './inputs.js';
import { interleaved, measureNode } from './measure.js';

const ROUNDS = 9;
const here = import.meta.dirname;
const others = process.argv.slice(2);
for (const checkout of others) {
  if (existsSync(join(checkout, 'dist', 'cli.js'))) continue;
  console.error(`${checkout} is no built checkout of loadlab. Run "npm ci" in it.`);
  process.exit(2);
}
if (!existsSync(join(here, 'node_modules', '@duckdb', 'node-api')))
  execSync('npm ci --no-audit --no-fund', { cwd: here, stdio: ['ignore', 2, 2] });
await import('../scripts/build.js');

const folder = mkdtempSync(join(tmpdir(), 'loadlab-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const [input, page] = ['results', 'report.html'].map((name) => join(folder, name));
writeJmeterCsv(input, 3_000_000);

const reportIn = (checkout) => () => measureNode([join(checkout, 'bin', 'loadlab.js'), 'report', input, '-f', page]);
const duckdb = () => measureNode([join(here, 'duckdb.js'), 'jmeter', input]);
const results = interleaved(ROUNDS, duckdb, ...[join(here, '..'), ...others].map(reportIn));
['DuckDB', 'This checkout', ...others].forEach((name, index) => {
  const { seconds, megabytes } = results[index];
  const share = seconds / results[0].seconds;
  console.log(`${name}: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB, ${share.toFixed(2)} of DuckDB's time`);
});
