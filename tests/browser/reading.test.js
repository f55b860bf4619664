import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import axe from 'axe-core';
import { renderHtml } from '../../dist/render/html/report.js';
import { renderIndex } from '../../dist/render/html/index-page.js';
import { readReport } from '../../dist/store/report.js';
import { everySecond, reportOf, runOf } from '../analyze/builders.js';
import {
  capacityReport,
  hostileReport,
  spikeReport,
  sweepReport,
  troubledReport,
  unusualServerReport,
} from '../render/reports.js';
import { chartsOn, needsBrowser, openPage } from './browser.js';
import { openHtml, sharedBrowser } from './pages.js';

const spike = spikeReport({ threads: { blocking: 6, awaiting: 64 } });

async function violationsOn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

test('twelve variants have twelve looks', needsBrowser, async (context) => {
  const threads = Object.fromEntries([4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 32, 64].map((n) => [`sync, ${n} threads`, n]));
  const { page } = await openHtml(context, renderHtml(spikeReport({ threads })));
  const looks = await page.locator('#answer table .swatch').evaluateAll((all) => all.map((each) => each.outerHTML));
  assert.equal(new Set(looks).size, 12);
});

test('a sweep and a capacity search are plotted', needsBrowser, async (context) => {
  for (const [report, name, values] of [
    [sweepReport(), 'p95 by users', [200, 600, 1200, 100, 100, 100]],
    [capacityReport(), 'p95 by offered rate', [20, 20, 20, 20, 20, 900]],
  ]) {
    const { page, errors } = await openHtml(context, renderHtml(report));
    const chart = (await chartsOn(page)).find((each) => each.name === name);
    assert.deepEqual([chart.painted, chart.lines.flatMap((line) => line.values)], [true, values]);
    assert.match(await page.innerText('#answer'), report.sweep ? /sync, 60 users/ : /proxied at 200\/s/);
    assert.deepEqual(errors, []);
  }
});

test('a batch in which nothing ran still opens', needsBrowser, async (context) => {
  const dead = runOf([], { facts: { status: 'failed', problem: 'The port is taken.' } });
  const { page, errors } = await openHtml(context, renderHtml(reportOf({ a: [dead] })));
  assert.match(await page.innerText('#answer'), /Failed\s+a: The port is taken\./);
  assert.deepEqual([...errors, ...(await chartsOn(page))], []);
});

test("under Jenkins's policy the verdict and the tables still read", needsBrowser, async (context) => {
  const policy = "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self';";
  const server = createServer((_, response) => {
    response.writeHead(200, { 'Content-Type': 'text/html', 'Content-Security-Policy': policy }).end(renderHtml(spike));
  }).listen(0, '127.0.0.1');
  context.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { page } = await openPage(await sharedBrowser(), `http://127.0.0.1:${server.address().port}/`);
  const text = await page.innerText('body');
  assert.equal(await page.locator('canvas').count(), 0);
  for (const part of [spike.verdict.text, spike.validity.text, 'The charts need scripts', 'HTTP 503']) {
    assert.ok(text.includes(part), part);
  }
  assert.match(text, /^awaiting\t3,000\t100%\t.*\tmet$/m);
});

test("users' text stays text, and the page runs and loads nothing foreign", needsBrowser, async (context) => {
  const { page, errors, requests } = await openHtml(context, renderHtml(hostileReport()));
  const markup = '</script><img src=x onerror="alert(1)"><!-- &nbsp;';
  for (const place of ['title', 'h1', '.verdict', 'tbody th', '.warnings', '#requests', 'code']) {
    assert.ok((await page.locator(place).first().textContent()).includes(markup), place);
  }
  // A legend has room only for the ends of so long a name.
  assert.match(await page.locator('.key').first().textContent(), /<\/script><img/);
  assert.ok((await chartsOn(page))[0].painted);
  assert.equal(await page.locator('img').count(), 0);
  assert.deepEqual([...errors, ...requests], []);
  await assert.rejects(page.addScriptTag({ content: 'document.title = "foreign"' }), /Content Security Policy/);
});

test('axe finds nothing, light or dark, and paper is always light', needsBrowser, async (context) => {
  const { variants } = troubledReport();
  const warnings = [{ code: 'odd', message: 'Something is odd.' }];
  const report = { ...spike, warnings, variants: [spike.variants[0], ...variants.slice(1)] };
  const { page } = await openHtml(context, renderHtml(report));
  const lineColor = () =>
    page.evaluate(() => window.Chart.getChart(document.querySelector('canvas')).data.datasets[0].borderColor);
  const light = await lineColor();
  assert.deepEqual(await violationsOn(page), []);
  await page.getByRole('button', { name: 'Dark' }).click();
  const dark = await lineColor();
  assert.notEqual(dark, light);
  assert.deepEqual(await violationsOn(page), []);
  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  assert.equal(await lineColor(), light);
  await page.evaluate(() => dispatchEvent(new Event('afterprint')));
  assert.equal(await lineColor(), dark);

  const index = await openHtml(context, renderIndex([{ href: 'a.html', report }]), { colorScheme: 'dark' });
  assert.deepEqual([...(await violationsOn(index.page)), ...index.errors], []);
});

test('on a phone nothing is wider than the screen, and the budget is in sight', needsBrowser, async (context) => {
  for (const report of [spike, hostileReport()]) {
    const { page } = await openHtml(context, renderHtml(report), { viewport: { width: 360, height: 740 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    for (const cell of ['#answer td[data-title="Budget"]', '#comparison td[data-title="Outcome"]']) {
      const { x, width } = await page.locator(cell).first().boundingBox();
      assert.ok(x + width <= 360, cell);
    }
  }
});

test('on a laptop the table of variants is whole, with no sideways scroll', needsBrowser, async (context) => {
  const example = await readReport('results/example/report.json');
  const { page } = await openHtml(context, renderHtml(example));
  for (const width of [1024, 1152, 1265, 1300, 1366, 1440]) {
    await page.setViewportSize({ width, height: 800 });
    const hidden = await page.locator('#answer .table').evaluate((table) => table.scrollWidth - table.clientWidth);
    assert.equal(hidden, 0, `at ${width} px`);
  }
});

test(
  'a wait and failures leave gaps, and a far minimum does not flatten the threads',
  needsBrowser,
  async (context) => {
    const samples = [0, 3000, 4000, 5000].map((at) => ({
      at,
      ms: at ? 100 : 2900,
      error: at === 4000 ? 'HTTP 500' : undefined,
    }));
    const readings = everySecond(6, () => ({ threads: 40, minThreads: 5000 }));
    const { page } = await openHtml(context, renderHtml(reportOf({ a: [runOf(samples, { readings })] })));
    const charts = await chartsOn(page);
    assert.deepEqual(charts[2].lines[0].values, [2900, null, null, 100, null, 100]);
    assert.ok(charts.find(({ name }) => name === 'Pool threads').y.max < 50);
  },
);

test('every series of a server has a chart under its own name, in a row of its own', needsBrowser, async (context) => {
  const { page, errors } = await openHtml(context, renderHtml(unusualServerReport()));
  const column = (await chartsOn(page)).filter(({ name }) => name.startsWith('a: '));
  assert.equal(column.find(({ name }) => name === 'a: Event-loop delay').lines[0].values[3], 70);
  assert.deepEqual([column.at(-1).name, column.at(-1).lines[0].values[3]], ['a: Cache 8', 70]);
  const figures = page.locator('.side-by-side > div:first-child figure');
  const tops = await figures.evaluateAll((all) => all.map((figure) => figure.getBoundingClientRect().top));
  assert.equal(new Set(tops).size, column.length);
  assert.deepEqual(errors, []);
});
