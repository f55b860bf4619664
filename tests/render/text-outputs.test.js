import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reportSchema } from '../../dist/model/report.js';
import { renderJson } from '../../dist/render/json.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { warningLines } from '../../dist/render/common/warnings.js';
import { renderTerminal } from '../../dist/render/terminal.js';
import { flatRun, reportOf, runOf, steady } from '../analyze/builders.js';
import { capacityReport, hostileReport, spikeReport, troubledReport } from './reports.js';

const spike = spikeReport({ repeats: 2 });
const terminal = (report, columns = 100) => renderTerminal(report, { columns });
const unwrapped = (text) => text.replace(/\s+/g, ' ');
const cellsOf = (text, name) => text.match(new RegExp(`^${name}  .*`, 'm'))[0].split(/ {2,}/);

test('the terminal gives the verdict, the diagnosis and the load', () => {
  const text = unwrapped(terminal(spike));
  for (const part of [
    spike.question,
    spike.verdict.text,
    'Latencies are of successful requests.',
    'Why (blocking): Thread-pool starvation',
    'Load: 0 to 200/s in 20 s, to 0/s in 10 s (from k6/spike.js)',
    '95% interval',
  ]) {
    assert.ok(text.includes(part), part);
  }
});

test('a row has the latency of successes, with the failures beside it', () => {
  const report = reportOf(
    { slow: [flatRun(1200, { failing: 60 })], quick: [flatRun(100)] },
    { budgets: ['p95<500ms'] },
  );
  const text = terminal(report, 200);
  const [slow, quick] = ['slow', 'quick'].map((name) => cellsOf(text, name).toSpliced(4, 1));
  assert.deepEqual(slow, ['slow', '100', '40.0%', '60', '1,200', '1,200', '1,200', 'missed']);
  assert.deepEqual(quick, ['quick', '100', '100%', '0', '100', '100', '100', 'met']);
  assert.match(text, /^p95 against slow:\n {2}quick: 12× lower \(one run; 95% interval .*\)$/m);
  assert.equal(unwrapped(text).split('slow failed 60%').length, 2);
});

test('one failure in 25,000 does not read as 100%', () => {
  const run = runOf(steady(5000, 5, (_, index) => ({ ms: 10, error: index === 7 ? 'HTTP 500' : undefined })));
  const report = reportOf({ nearly: [run] });
  assert.equal(cellsOf(terminal(report), 'nearly')[2], '99.996%');
  assert.match(renderMarkdown(report), /\| 99\.996% \|/);
});

test('the terminal text fits its width and keeps the deciding columns', () => {
  const long = reportOf({ ['x'.repeat(150)]: [flatRun(100)], ['結果'.repeat(40)]: [flatRun(200)] });
  for (const columns of [60, 80, 100]) {
    for (const report of [spike, long, capacityReport(), troubledReport()]) {
      const text = terminal(report, columns);
      const widest = Math.max(...text.split('\n').map((line) => line.replace(/[結果]/g, '..').length));
      assert.ok(widest <= columns, `${widest} > ${columns}:\n${text}`);
      assert.match(text, /^Variant .*Success /m);
    }
  }
  assert.match(terminal(spike), /^Variant .*Errors .*Dropped .*p50 .*p95 .*p99 .*Peak .*Peak .*Budget$/m);
});

test('failed, partial and skipped are said plainly, with their reasons', () => {
  for (const text of [terminal(troubledReport()), renderMarkdown(troubledReport()).replaceAll('*', '')]) {
    assert.match(text, /Failed: dead: The server did not start\./);
    assert.match(text, /Partial: cut: Interrupted by Ctrl-C\./);
    assert.match(text, /Skipped: socket: Unix sockets need/);
    assert.match(text, /cut \(partial\)/);
  }
});

test('capacity is a bracket, or "at least" when the server never gave out', () => {
  const text = terminal(capacityReport());
  assert.equal(cellsOf(text, 'direct')[1], 'at least 400');
  assert.equal(cellsOf(text, 'proxied')[1], '200 to 400');
});

test('a warning that many runs share is given once', () => {
  const runs = (messageOf) =>
    [1, 2, 3].map((repeat) => flatRun(100, { repeat, warnings: [{ code: 'cut', message: messageOf(repeat) }] }));
  const same = reportOf({ a: runs(() => 'Cut off.'), b: runs(() => 'Cut off.') });
  assert.deepEqual(warningLines(same), ['every run: Cut off.']);
  const alike = reportOf({ a: runs((repeat) => `Cut at ${repeat}.`), b: [flatRun(100)] });
  assert.deepEqual(warningLines(alike), ['a (run 1): Cut at 1. (2 more warnings of this kind: a (runs 2, 3).)']);
});

test("users' text cannot drive the terminal", () => {
  const text = [terminal(hostileReport()), ...warningLines(hostileReport())].join('\n');
  assert.match(text, /onerror/);
  assert.doesNotMatch(text, /(?!\n)\p{Cc}|\u202e/u);
});

test("users' text stays text in Markdown", () => {
  const markdown = renderMarkdown(hostileReport());
  const unescaped = markdown.replace(/\\./g, '').replace(/<\/?(details|summary)>|&#8288;|\*\*/g, '');
  assert.match(unescaped, /onerror/);
  assert.doesNotMatch(unescaped, /[<>[\]`*&]|:\/\//);
  assert.doesNotMatch(markdown, /@\w/);
  const [table] = unescaped.match(/(^\|.*\n)+/m);
  const rows = table.trim().split('\n');
  assert.equal(rows.length, 4);
  assert.equal(new Set(rows.map((row) => row.split('|').length)).size, 1);
});

test('JSON holds the whole model, and follows its schema', () => {
  for (const report of [spike, hostileReport(), { ...spike, title: '[\n 1,\n 2\n]' }]) {
    assert.deepEqual(reportSchema.parse(JSON.parse(renderJson(report))), report);
  }
  assert.match(renderJson(spike), /"sentPerSecond": \[\d+,\d+,/);
});
