// Measures `loadlab report` against its peers, for docs/performance.md. Exits 1 if a target is missed.
// A time runs from starting Node to the finished HTML, with the input in the page cache. Memory is the peak resident size.
// The inputs have 8 labels, an early spike and 2% of failures. --skip-large, --skip-jmeter and --skip-recording shorten it.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { assertAgreement } from './agreement.js';
import { writeJmeterCsv, writeJmeterXml, writeK6Gzip, writeK6Json } from './inputs.js';
import { interleaved, measureNode, measureProgram } from './measure.js';

const ROUNDS = 5;
const LARGE_ROUNDS = 3;
const formats = [
  { name: 'JMeter CSV', count: 3_000_000, write: writeJmeterCsv, timed: 'jmeter', exact: 'jmeter', hasDashboard: true },
  { name: 'k6 JSON', count: 300_000, write: writeK6Json, timed: 'k6-duration', exact: 'k6-latency' },
  {
    name: 'k6 JSON, gzip',
    count: 300_000,
    write: writeK6Gzip,
    timed: 'k6-duration',
    exact: 'k6-latency',
    isGzip: true,
  },
];

const { values: flags } = parseArgs({
  options: {
    'skip-large': { type: 'boolean' },
    'skip-jmeter': { type: 'boolean' },
    'skip-recording': { type: 'boolean' },
  },
});
const here = import.meta.dirname;
const duckdbManifest = join(here, 'node_modules', '@duckdb', 'node-api', 'package.json');
if (!existsSync(duckdbManifest)) execSync('npm ci --no-audit --no-fund', { cwd: here, stdio: ['ignore', 2, 2] });
await import('../scripts/build.js');

const folder = mkdtempSync(join(tmpdir(), 'loadlab-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const [page, json] = ['report.html', 'report.json'].map((name) => join(folder, name));
let input = '';
const loadlab = (...more) => measureNode([join(here, '..', 'bin', 'loadlab.js'), 'report', input, '-f', page, ...more]);
const duckdb = (source) => measureNode([join(here, 'duckdb.js'), source, input]);

const measurements = [];
const targets = [];

function record(subject, program, { seconds, megabytes }) {
  measurements.push([subject, program, `${seconds.toFixed(2)} s`, `${megabytes.toFixed(0)} MB`]);
}

function judge(subject, figure, value, bound, limit, unit) {
  const isMet = bound === 'at least' ? value >= limit : value <= limit;
  targets.push([
    subject,
    figure,
    `${bound} ${limit}${unit}`,
    `${Number(value.toPrecision(3))}${unit}`,
    isMet ? 'pass' : 'FAIL',
  ]);
  if (!isMet) process.exitCode = 1;
}

/** Writes the input, and reads it once, untimed. */
async function prepare({ name, write, isGzip }, count) {
  console.error(`${name}: ${count.toLocaleString('en-US')} requests`);
  rmSync(input, { force: true });
  // DuckDB knows gzip by the file's name.
  input = join(folder, isGzip ? 'results.gz' : 'results');
  await write(input, count);
  loadlab('--json', json);
  const [run] = JSON.parse(readFileSync(json, 'utf8')).variants[0].runs;
  assert.equal(run.summary.requests, count);
  const megabytes = Math.round(statSync(input).size / 1e6);
  return {
    run,
    subject: `${name}, ${count.toLocaleString('en-US')} requests, ${megabytes.toLocaleString('en-US')} MB`,
  };
}

async function dashboard() {
  const { ensureTool } = await import('../dist/setup/tools.js');
  const { command, args, env } = await ensureTool('jmeter');
  const output = join(folder, 'dashboard');
  const options = { cwd: folder, env: { ...process.env, ...env } };
  const result = await measureProgram(command, [...args, '-g', input, '-o', output], options);
  assert.ok(existsSync(join(output, 'index.html')), 'JMeter made no dashboard.');
  return result;
}

for (const format of formats) {
  const { run, subject } = await prepare(format, format.count);
  const exact = JSON.parse(duckdb(format.exact).stdout);
  const [ours, theirs] = interleaved(ROUNDS, loadlab, () => duckdb(format.timed));
  assertAgreement(run, exact, JSON.parse(theirs.stdout));
  record(subject, 'loadlab', ours);
  record(subject, 'DuckDB', theirs);
  judge(format.name, 'Speed over DuckDB', theirs.seconds / ours.seconds, 'at least', format.isGzip ? 1 : 2, '×');
  judge(format.name, 'Peak memory', ours.megabytes, 'at most', 250, ' MB');
  if (format.hasDashboard && !flags['skip-jmeter']) {
    const jmeter = await dashboard();
    record(subject, '`jmeter -g`', jmeter);
    judge(format.name, 'Speed over `jmeter -g`', jmeter.seconds / ours.seconds, 'at least', 30, '×');
  }
  if (flags['skip-large'] || format.isGzip) continue;
  const large = await prepare(format, 10 * format.count);
  const [ofLarge] = interleaved(LARGE_ROUNDS, loadlab);
  record(large.subject, 'loadlab', ofLarge);
  judge(`${format.name}, ten times`, 'Time over the smaller', ofLarge.seconds / ours.seconds, 'at most', 11, '×');
  judge(`${format.name}, ten times`, 'Peak memory', ofLarge.megabytes, 'at most', 1000, ' MB');
  judge(`${format.name}, ten times`, 'Page size', statSync(page).size / 1e6, 'at most', 2, ' MB');
}

// No peer reads JMeter's XML, so it is set against the same requests as CSV.
const [csv, xml] = [
  { name: 'JMeter CSV', write: writeJmeterCsv },
  { name: 'JMeter XML', write: writeJmeterXml },
];
const twins = [];
for (const format of [csv, xml]) {
  const { run, subject } = await prepare(format, 300_000);
  const [measured] = interleaved(LARGE_ROUNDS, loadlab);
  record(subject, 'loadlab', measured);
  twins.push({ ...measured, summary: run.summary });
}
assert.deepEqual(twins[1].summary, twins[0].summary);
targets.push([xml.name, 'Time over the same as CSV', '', `${(twins[1].seconds / twins[0].seconds).toFixed(1)}×`, '']);
judge(xml.name, 'Peak memory', twins[1].megabytes, 'at most', 250, ' MB');

function table(header, rows) {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

const duckdbVersion = JSON.parse(readFileSync(duckdbManifest, 'utf8')).version;
console.log(table(['Input', 'Program', 'Time', 'Peak memory'], measurements));
console.log(table(['Input', 'Figure', 'Target', 'Measured', 'Result'], targets));
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}, ` +
    `Node ${process.versions.node}, @duckdb/node-api ${duckdbVersion}. The counts, means and percentiles equal DuckDB's.\n`,
);

if (!flags['skip-recording']) await import('./recording.js');
