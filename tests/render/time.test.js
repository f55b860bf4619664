import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { DomUtils, parseDocument } from 'htmlparser2';
import { timeParts } from '../../dist/model/time.js';
import { renderCsv } from '../../dist/render/csv.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { renderTerminal } from '../../dist/render/terminal.js';
import { reportOf } from '../analyze/builders.js';
import { CUSTOMER, query, shop, usualCalls } from '../analyze/work-builders.js';

const HOSTILE = '"><img src=x onerror=alert(1)> [a](b)';

function timed(variant, parts) {
  const time = { ...Object.fromEntries(timeParts.map((part) => [part, 0])), ...parts };
  for (const { labels } of variant.runs) labels[0].time = time;
  return variant;
}

const calls = [...usualCalls, query('List orders', CUSTOMER, 50), query('Get order', `=${HOSTILE.repeat(9)}`, 0.1)];
const report = reportOf(
  {
    main: timed(shop(), { computing: 6, query: 4 }),
    tree: timed(shop({ ms: 39, calls }), { computing: 10, query: 30 }),
  },
  { against: { ref: 'main', commit: '' } },
);
const page = parseDocument(renderHtml(report));
const section = (id) => DomUtils.getElementById(id, page.children);

test("a label's bars share one scale, and its table sets the variants side by side", () => {
  const bars = DomUtils.findAll(({ attribs }) => attribs.class === 'bar', [section('time')]);
  assert.deepEqual(
    bars.map(({ children }) => children.map(({ attribs }) => `${attribs.class} ${attribs.x} ${attribs.width}`)),
    [
      ['computing 0.00% 15.00%', 'query 15.00% 10.00%'],
      ['computing 0.00% 25.00%', 'query 25.00% 75.00%'],
    ],
  );
  const [, first] = DomUtils.getElementsByTagName('tr', section('time'));
  assert.deepEqual(first.children.map(DomUtils.textContent), [
    'SELECT … FROM customer WHERE id = ?',
    'list_orders (shop/orders.py:45)',
    '0',
    '50 (50% of its time)',
  ]);
  assert.equal(first.children[0].attribs.title, CUSTOMER);
});

test('a statement stays text', () => {
  assert.deepEqual(DomUtils.getElementsByTagName('img', page), []);
  assert.ok(DomUtils.textContent(section('time')).includes(HOSTILE));
  assert.equal(parse(renderCsv(report)['calls.csv'], { columns: true }).at(-1).statement, `'=${HOSTILE.repeat(9)}`);
});

test('every output names the repeated query and its line, once', () => {
  const markdown = renderMarkdown(report).split('<details>')[0].replaceAll('\\', '');
  for (const text of [renderTerminal(report, { columns: 100 }), markdown, DomUtils.textContent(section('answer'))])
    for (const fact of ['52 queries', 'FROM customer', 'orders.py:45', 'times slower', 'in one query'])
      assert.equal(text.replace(/\s+/g, ' ').split(fact).length, 2, `${fact} in ${text}`);
});

test('a report without a probe has no such section', () => {
  assert.doesNotMatch(renderHtml(reportOf({ shop: shop({ calls: null, cpuMs: null }) })), /<section id="time"/);
});
