import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DomUtils, parseDocument } from 'htmlparser2';
import { withGate } from '../../dist/commands/reporting/gate.js';
import { renderIndex } from '../../dist/render/html/index-page.js';
import { pageData } from '../../dist/render/html/parts/page-data.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { flatRun, reportOf, runOf, steady } from '../analyze/builders.js';
import { spikeReport } from './reports.js';

const { findAll, textContent } = DomUtils;
const elements = (html, isWanted) => findAll(isWanted, parseDocument(html).children);
const mainText = (html) => textContent(elements(html, ({ name }) => name === 'main'));
const badges = (html) =>
  elements(html, ({ attribs }) => attribs.class?.startsWith('status')).map(
    (status) => `${status.attribs.class}: ${textContent(status.children[0])}`,
  );

test("a gate's result stands at the top of the page and the Markdown, and in the index", () => {
  const pair = reportOf({ slow: [flatRun(900)], quick: [flatRun(100)] }, { budgets: ['p95<500ms'] });
  for (const [report, start] of [
    [withGate(pair, { gate: true }), /^Gate failed:? Missed: p95\\?<500ms/],
    [withGate(pair, { gateVariant: ['quick'] }), /^Gate passed:? It judges only quick\./],
    [withGate(reportOf({ a: [flatRun(1)] }), { gate: true }), /^Gate cannot be judged:? There is no budget/],
  ]) {
    assert.match(mainText(renderHtml(report)), start);
    assert.match(
      renderMarkdown(report)
        .split('\n\n')[1]
        .replace(/^> |\*/g, ''),
      start,
    );
    assert.match(badges(renderIndex([{ href: 'a', report }]))[0], /Gate/);
  }
  assert.doesNotMatch(mainText(renderHtml(pair)) + renderMarkdown(pair), /Gate/);
});

test('beside failures, a valid measurement is not green', () => {
  const valid = (failing) => ({
    ...reportOf({ a: [flatRun(100, { failing })] }),
    findings: [],
    validity: { level: 'ok', text: 'The planned load was delivered.' },
  });
  const index = renderIndex([{ href: 'a', report: valid(79) }]);
  assert.deepEqual(badges(index).slice(-2), ['status bad: Failures', 'status: Valid measurement']);
  assert.match(mainText(index), /Failures 79% of requests failed\./);
  assert.equal(badges(renderHtml(valid(79))).at(-1), 'status: Valid measurement');
  assert.deepEqual(badges(renderHtml(valid(0))), ['status good: Valid']);
});

test('the validity says which warning the input came with', () => {
  const report = reportOf({ a: [flatRun(100, { warnings: [{ code: 'not-utf-8', message: 'Line 3.' }] })] });
  assert.match(mainText(renderHtml(report)), /Caution Some labels are not UTF-8\./);
});

test('the caption says from when drain and recovery count', () => {
  const text = mainText(renderHtml(spikeReport({ threads: { blocking: 6 } })));
  assert.match(text, /drain is from the last request sent .* recover from the break of the budget/);
});

test('a figure that only just missed its limit has the digit that differs', () => {
  const report = reportOf({ a: [flatRun(1003)] }, { budgets: ['p95<1s'] });
  assert.match(mainText(renderHtml(report)), /p95 was 1\.003 s, against a limit of 1 s/);
});

test('one outage is drawn second by second, and not as a mean', () => {
  const samples = steady(10, 20, () => ({ ms: 10 })).filter(({ at }) => at < 7000 || at >= 13_000);
  assert.equal(pageData(reportOf({ a: [runOf(samples)] })).board.succeeded.pooledBuckets, undefined);
});

test('a latency is not red for the budget of another percentile', () => {
  const run = runOf(steady(50, 10, (_, index) => ({ ms: index % 40 ? 20 : 900 })));
  const { latencies } = pageData(reportOf({ a: [run] }, { budgets: ['p99<500ms'] }), 'a').board;
  assert.deepEqual(
    latencies.flatMap(({ statistic, isBad }) => (isBad ? statistic : [])),
    ['p99'],
  );
});

test('Diagnosis does not repeat the culprit and the remedy of the first screen, and still quotes the line', () => {
  const report = spikeReport({ threads: { blocking: 6 } });
  const site = { function: 'load', file: 'a.js', line: 7, source: 'sleep(100)' };
  report.variants[0].runs[0].culprits = [{ ...site, activity: 'sleep', call: null, share: 0.93, labels: [] }];
  const text = mainText(renderHtml(report));
  for (const said of ['93% of the', report.variants[0].runs[0].diagnoses[0].remedy])
    assert.equal(text.split(said).length, 2, said);
  assert.ok(text.includes('load (a.js:7): sleep(100)'));
});
