import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertRefused, firstRuns, loadlab, reportOf, workFolder } from '../run/support.js';

const START_MS = 1_700_000_000_000;

/** 101 requests over ten seconds, whose latencies run evenly from `fastestMs` to 100 ms more. */
function results(fastestMs) {
  const rows = Array.from(
    { length: 101 },
    (_, index) => `${START_MS + index * 100},${fastestMs + index},Home,200,true\n`,
  );
  return `timeStamp,elapsed,label,responseCode,success\n${rows.join('')}`;
}

function probe(threads) {
  const reading = (second) => ({ probe: 1, timeMs: START_MS + second * 1000, pid: 1, threads, queue: 0 });
  return Array.from({ length: 12 }, (_, second) => `${JSON.stringify(reading(second))}\n`).join('');
}

const files = {
  'slow.jtl': results(905),
  'slow2.jtl': results(915),
  'fast.jtl': results(5),
  'a=b/fast.jtl': results(7),
  'few.jsonl': probe(4),
  'many.jsonl': probe(40),
  'empty.json': '',
};

test('inputs are variants, a name again is a repeat, and server files go to their runs', async (t) => {
  const folder = workFolder(t, files);
  const inputs = ['Old=slow.jtl', 'n=2=fast.jtl', 'Old=slow2.jtl', 'n=2=a=b/fast.jtl'];
  const servers = ['Old=many.jsonl', 'Old=few.jsonl', 'few.jsonl'].flatMap((file) => ['--server', file]);
  const { variants, comparisons } = await reportOf(folder, ['report', ...inputs, ...servers]);
  assert.deepEqual(
    variants.map(({ name, runs }) => [
      name,
      ...runs.map((run) => [run.summary.latencyMs.all.p95, run.server.peakThreads]),
    ]),
    [
      ['Old', [1000, 40], [1010, 4]],
      ['n=2', [100, 4], [102, 4]],
    ],
  );
  assert.deepEqual([comparisons[0].baseline, comparisons[0].verdict], ['Old', 'better']);

  const alike = await reportOf(folder, ['report', 'fast.jtl', 'a=b/fast.jtl', '-'], { input: results(1) });
  assert.deepEqual(
    alike.variants.map(({ name }) => name),
    ['fast.jtl', 'a=b/fast.jtl', 'stdin'],
  );
});

test('the gate decides the exit code', async (t) => {
  const folder = workFolder(t, files);
  await loadlab(folder, ['report', 'api=fast.jtl', '--json', 'base.json']);
  const cases = [
    [0, 'slow.jtl', '--budget', 'p95<500ms'],
    [1, 'slow.jtl', 'fast.jtl', '--budget', 'p95<500ms', '--gate'],
    [0, 'slow.jtl', 'fast.jtl', '--budget', 'p95<500ms', '--gate-variant', 'fast'],
    [3, 'fast.jtl', '--budget', 'Hoem:p95<500ms', '--gate'],
    [3, 'fast.jtl', '--gate'],
    [1, 'api=slow.jtl', '--baseline', 'base.json', '--gate'],
    [0, 'api=a=b/fast.jtl', '--baseline', 'base.json', '--budget', 'p95<+10%', '--gate'],
    [1, 'base.json', '--budget', 'p95<50ms', '--gate'],
  ];
  const codes = await Promise.all(
    cases.map(async ([, ...args]) => (await loadlab(folder, ['report', ...args])).exitCode),
  );
  assert.deepEqual(
    codes,
    cases.map(([code]) => code),
  );
});

test('every output is written, and nothing else', async (t) => {
  const folder = workFolder(t, files);
  const outputs = [
    '-f',
    'out/r.html',
    '--json',
    'out/r.json',
    '--markdown',
    'out/r.md',
    '--junit',
    'out/r.xml',
    '--csv',
    'out/csv',
  ];
  const { stdout } = await loadlab(folder, ['report', 'fast.jtl', '--budget', 'p95<1s', ...outputs]);
  assert.deepEqual(readdirSync(join(folder, 'out')).sort(), ['csv', 'r.html', 'r.json', 'r.md', 'r.xml']);
  assert.match(stdout, /Report: .*r\.html$/);
  assert.match(readFileSync(join(folder, 'out', 'r.xml'), 'utf8'), /<testcase /);
  assert.equal(firstRuns(await reportOf(folder, ['report', 'out/r.json']))[0].summary.requests, 101);
});

test('bad input is refused, and no output overwrites an input', async (t) => {
  const folder = workFolder(t, { ...files, 'later.json': '{"schemaVersion": 99}' });
  symlinkSync('fast.jtl', join(folder, 'link.html'));
  const cases = [
    [/no result\.json here/],
    [/missing\.jtl/, 'missing.jtl'],
    [/empty\.json.* empty/, 'empty.json'],
    [/not a result folder/, 'a=b'],
    [/from a later loadlab/, 'later.json'],
    [/would overwrite the input/, 'fast.jtl', '-f', './fast.jtl'],
    [/would overwrite the input/, 'fast.jtl', '-f', 'link.html'],
    [/would overwrite the input/, 'fast.jtl', '--server', 'few.jsonl', '--json', 'few.jsonl'],
    [/would overwrite the output of --json/, 'fast.jtl', '--json', 'x', '--junit', 'x'],
    [/would overwrite the result file/, '--json', 'fast.jtl', 'slow.jtl'],
    [/given twice/, '--merge', 'fast.jtl', './fast.jtl'],
    [/given twice/, 'a=fast.jtl', 'a=fast.jtl'],
    [/--server names "nope"/, 'fast.jtl', '--server', 'nope=few.jsonl'],
    [/--gate-variant "nope"/, 'fast.jtl', '--gate-variant', 'nope'],
  ];
  await Promise.all(
    cases.map(async ([message, ...args]) => assertRefused(await loadlab(folder, ['report', ...args]), message)),
  );
  assert.equal(readFileSync(join(folder, 'fast.jtl'), 'utf8'), files['fast.jtl']);
  assert.equal(existsSync(join(folder, 'report.html')), false);
});
