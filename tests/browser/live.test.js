import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { serveLive } from '../../dist/commands/live/server.js';
import { renderLive } from '../../dist/render/html/live.js';
import { pageData } from '../../dist/render/html/parts/page-data.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { reportOf, runOf, steady } from '../analyze/builders.js';
import { chartsOn, needsBrowser, openPage } from './browser.js';
import { sharedBrowser } from './pages.js';

function measure(seconds) {
  const run = (ms) => [runOf(steady(20, seconds, (_, index) => ({ ms, label: `Page ${index % 5}` })))];
  return reportOf({ quick: run(10), slow: run(200) });
}

test('the live page becomes the report with its view, and reloads after loadlab has gone', needsBrowser, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'loadlab-live-'));
  const live = await serveLive(() => renderLive(reportOf({ quick: [], slow: [] })));
  t.after(() => (live.close(), rmSync(folder, { recursive: true })));
  const { page, errors } = await openPage(await sharedBrowser(), live.url, { viewport: { width: 1366, height: 400 } });
  t.after(() => page.close());

  live.send('charts', { charts: pageData(measure(20)), isUnderLoad: false });
  const timelines = page.locator('#timelines');
  await timelines.getByRole('button', { name: 'Overlaid' }).click();
  await page.getByLabel('Figure of latency').selectOption('mean');
  await timelines.getByRole('button', { name: 'quick' }).first().click();
  await timelines.locator('canvas').first().press('+');
  await timelines.evaluate((section) => scrollBy(0, section.getBoundingClientRect().top - 30));
  const readView = async () => {
    const { x, lines } = (await chartsOn(page)).findLast(({ name }) => name.includes('Latency, mean'));
    const top = await timelines.evaluate((section) => Math.round(section.getBoundingClientRect().top / 10));
    return { zoom: [x.min, x.max].map((seconds) => seconds.toFixed(1)), lines: lines.map(({ label }) => label), top };
  };
  const before = await readView();
  assert.ok(before.zoom[1] - before.zoom[0] < 20);
  assert.deepEqual([before.lines, before.top], [['slow'], 3]);

  writeFileSync(join(folder, 'report.html'), renderHtml(measure(30)));
  await live.endOn(join(folder, 'report.html'));
  live.close();
  await page.waitForFunction(() => document.querySelector('#setup') && history.state === null);
  assert.deepEqual(await readView(), before);

  await assert.rejects(fetch(live.url));
  await page.reload();
  await page.waitForSelector('#setup');
  assert.deepEqual((await readView()).zoom, before.zoom);
  assert.deepEqual(errors, []);
});
