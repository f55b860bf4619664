import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DomUtils, parseDocument } from 'htmlparser2';
import { renderHtml } from '../../dist/render/html/report.js';
import { renderIndex } from '../../dist/render/html/index-page.js';
import { flatRun, reportOf, runOf, steady } from '../analyze/builders.js';
import {
  capacityReport,
  dayLongRun,
  hostileReport,
  spikeReport,
  troubledReport,
  unusualServerReport,
} from './reports.js';

const { findAll, findOne, textContent } = DomUtils;
const named = (names, parent) => findAll(({ name }) => names.includes(name), parent.children);
const mainText = (html) => textContent(named(['main'], parseDocument(html)));

/** A table's rows, each as an object by heading. */
function tableOf(report, label) {
  const table = findOne(({ attribs }) => attribs['aria-label'] === label, parseDocument(renderHtml(report)).children);
  const [headings, ...rows] = named(['tr'], table).map((row) => named(['th', 'td'], row).map(textContent));
  return rows.map((row) => Object.fromEntries(row.map((text, index) => [headings[index], text])));
}

test("latency is split by outcome, with the engine's own figure", () => {
  const samples = steady(50, 2, (_, index) => (index < 50 ? { ms: 2, error: 'HTTP 503' } : { ms: 300, connect: 100 }));
  const report = reportOf({ a: [runOf(samples)] });
  assert.deepEqual(
    tableOf(report, 'By outcome').map((row) => `${row.Requests}: ${row.Count}, ${row['mean ms']}`),
    ['succeeded: 50, 300', 'failed: 50, 2', 'all: 100, 151', 'all, as k6 times them: 100, 101'],
  );
  assert.deepEqual(tableOf(report, 'Errors by cause'), [
    { Cause: 'HTTP 503', Labels: 'home', Requests: '50', 'Sent from': '0 s', 'Sent until': '1 s' },
  ]);
});

test("the Summary Report has JMeter's columns and a row for each repeat", () => {
  const labels = [{ name: 'home', kind: 'request', receivedBytes: 204_800, sentBytes: 102_400 }];
  const runs = [1, 2].map((repeat) => flatRun(20 * repeat, { repeat, engine: 'jmeter', labels }));
  const rows = tableOf(reportOf({ sync: runs }), 'Summary Report');
  assert.deepEqual(
    rows.map(({ Run, Label, Average }) => `${Run} ${Label} ${Average}`),
    ['1 home 20', '1 TOTAL 20', '2 home 40', '2 TOTAL 40'],
  );
  assert.equal(
    Object.entries(rows[0]).slice(3).join('; '),
    '# Samples,100; Average,20; Min,20; Max,20; Std. Dev.,0.00; Error %,0%; Throughput,50.0/sec; ' +
      'Received KB/sec,100.00; Sent KB/sec,50.00; Avg. Bytes,2,048.0',
  );
});

test('a burst shows what was really delivered', () => {
  const samples = [0, 20_000].flatMap((at) => Array.from({ length: 101 }, (_, i) => ({ at: at + i * 20, ms: 190 })));
  const run = runOf(samples, { facts: { load: { model: 'burst', burstSize: 101, planned: 202 } } });
  const delivered = { 'Planned at once': '101', Sent: '101', 'Spread over s': '2', 'Peak in flight': '10' };
  assert.deepEqual(tableOf(reportOf({ a: [run] }), 'Bursts'), [
    { 'Burst at': '0 s', ...delivered },
    { 'Burst at': '20 s', ...delivered },
  ]);
});

test('repeats show their spread and an interval', () => {
  const runs = (...latencies) => latencies.map((ms, index) => flatRun(ms, { repeat: index + 1 }));
  const report = reportOf({ a: runs(100, 110, 90), b: runs(400, 440, 360) });
  assert.deepEqual(Object.values(tableOf(report, 'Spread across repeats')[1]), ['b', '400', '440', '360', '']);
  const [ratio] = tableOf(report, 'Ratios');
  assert.deepEqual([ratio.Ratio, ratio.Verdict], ['4×', 'worse']);
  assert.match(ratio['95% interval'], /^3\.\d+× to 4\.\d+×$/);
});

test('a capacity search lists its steps', () => {
  const steps = tableOf(capacityReport(), 'Steps of the search').filter(({ Variant }) => Variant === 'proxied');
  assert.deepEqual(
    steps.map((step) => `${step['Offered req/s']} ${step.Budget}`),
    ['100 met', '200 met', '400 missed'],
  );
});

test('the page says what was run, and what went wrong', () => {
  const text = mainText(renderHtml(spikeReport()));
  for (const part of ['loadlab run spike', 'k6 1.2.3', '2 cores', '(from k6/spike.js)', 'Threads needed']) {
    assert.ok(text.includes(part), part);
  }
  assert.deepEqual(
    tableOf(troubledReport(), 'Variants').map((row) => `${row.Variant} ${row['p95 ms']}`),
    ['whole 100', 'cut (partial) 120', 'dead (failed) –', 'socket (skipped) –'],
  );
});

test('twelve variants of five day-long runs with 200 labels stay under 2 MB, and say what is left out', () => {
  const run = dayLongRun();
  const custom = Array.from({ length: 20 }, (_, index) => ({
    name: `m${index}`,
    meaning: 'mean',
    values: run.server.timeline.memoryMb,
  }));
  const runs = [1, 2, 3, 4, 5].map((repeat) => ({ ...run, repeat, timeline: { ...run.timeline, custom } }));
  const html = renderHtml(reportOf(Object.fromEntries([...'abcdefghijkl'].map((name) => [name, runs]))));
  assert.ok(Buffer.byteLength(html) < 2e6, `${Buffer.byteLength(html)} bytes`);
  assert.match(mainText(html), /Only the typical run .* custom metrics .* other rows left out/);
});

test('the index lists batches under their scenario, the newest first, as text', () => {
  const batch = (href, startedAt) => ({ href, report: { ...hostileReport(), startedAt } });
  const page = parseDocument(
    renderIndex([batch('old/report.html', '2025-01-01T00:00:00Z'), batch('javascript:1', '2025-02-01T10:30:00Z')]),
  );
  assert.deepEqual(
    named(['a'], page).map((link) => [link.attribs.href, textContent(link)]),
    [
      ['./javascript:1', '2025-02-01 10:30:00 UTC'],
      ['./old/report.html', '2025-01-01 00:00:00 UTC'],
    ],
  );
  assert.equal(named(['h2'], page).length, 1);
  assert.deepEqual(named(['img', 'script'], page), []);
});

test("the Server table has each series' peak, whatever its role", () => {
  const report = unusualServerReport();
  const [a, b] = tableOf(report, 'Server');
  assert.equal(a['Peak queue'], report.variants[0].runs[0].server.peakQueue.toLocaleString('en-US'));
  assert.deepEqual(
    [a['Event-loop delay, peak ms'], a['Cache 8, peak keys'], b['Cache 8, peak keys']],
    ['70', '70', '–'],
  );
});
