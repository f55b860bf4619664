import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { DomUtils, parseDocument } from 'htmlparser2';
import { renderCsv } from '../../dist/render/csv.js';
import { pageData } from '../../dist/render/html/parts/page-data.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { renderJunit } from '../../dist/render/junit.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { renderTerminal } from '../../dist/render/terminal.js';
import { reportOf, runOf, steady } from '../analyze/builders.js';
import { shopReport } from './reports.js';

const report = shopReport();
const terminal = renderTerminal(report, { columns: 120 });
const markdown = renderMarkdown(report).replace(/[*\\]/g, '');
const page = parseDocument(renderHtml(report));
const section = (id) => DomUtils.textContent(DomUtils.getElementById(id, page.children));

test('every output has a row a label across repeats, and keeps the rare slow and failing ones', () => {
  assert.match(terminal, /^ {2}Refund \(before\) +2 +2 +100% .*\n.*\n.*\n {2}Checkout \(after\) +2 +0 +0% +2,408 /m);
  assert.match(terminal, /Left out: 52 labels/);
  assert.match(markdown, /^\| Checkout \| after \| 2 \| 0 \| 0% \| 2,408 \|/m);
  assert.match(section('labels'), /Refundbefore22100%.*Checkoutafter200%2,408/);
  assert.match(renderJunit(report), /Label: Checkout; Requests: 2; .* p95 \(ms\): 2,408/);
  const rows = parse(renderCsv(report)['variant-labels.csv'], { columns: true });
  assert.deepEqual(
    rows.filter(({ label }) => label === 'Checkout').map(({ p95Ms }) => p95Ms),
    ['602', '2408'],
  );
});

test('many findings do not crowd out the slowest label, and what is left out is given with its worst figures', () => {
  const findings = Array.from({ length: 30 }, (_, page) => ({ ...report.findings[0], label: `Page ${page}` }));
  const text = renderTerminal({ ...report, findings }, { columns: 120 });
  assert.match(text, /^ {2}Checkout \(after\)/m);
  assert.match(text, /^ {2}Refund \(after\)/m);
  assert.match(text, /Left out: 52 labels, with p95 up to 50 ms\./);
});

test('the page says how many labels have no timeline on it', () => {
  const many = runOf(steady(60, 120, (_, index) => ({ ms: 1 + (index % 60), label: `Page ${index % 60}` })));
  const { labels, labelsLeftOut } = pageData(reportOf({ many: [many] }));
  const left = 60 - labels.length;
  assert.match(labelsLeftOut, new RegExp(`^Timelines left out: ${left} labels, with p95 up to ${left} ms\\.`));
  assert.equal(pageData(report).labelsLeftOut, undefined);
});

test('the top culprit stands under the verdict, and the other findings further down', () => {
  const expected = /They differ\.\W*Why.* 80% .*Where:? Shop\.Pay \(Shop\.cs:42\)/;
  for (const text of [terminal, markdown, section('answer')]) assert.match(text.replace(/\s+/g, ' '), expected);
  for (const text of [terminal, markdown, DomUtils.textContent(page)])
    assert.match(text, /Slow tail:? In after: The tail rose/);
  assert.match(renderCsv(report)['findings.csv'], /^tail-rise,after,,The tail rose/m);
  assert.match(renderCsv(report)['culprits.csv'], /^after,1,Shop\.Pay,Shop\.cs,42,sleep/m);
});

test("a finding's spans are marked on the charts of its variant", () => {
  const marks = pageData(report).variants.map(({ runs }) => runs[0].marks.filter(({ label }) => label === 'Slow tail'));
  assert.deepEqual(marks, [[], [{ label: 'Slow tail', color: 1, spans: report.findings[0].spans }]]);
});
