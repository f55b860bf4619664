import assert from 'node:assert/strict';
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { renderIndex } from '../../dist/render/html/index-page.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { listBatches } from '../../dist/store/listings.js';
import { newBatchFolder } from '../../dist/store/results.js';
import { reportOf, runOf, steady } from '../analyze/builders.js';
import { shopReport } from '../render/reports.js';
import { workFolder } from '../run/support.js';
import { chartsOn, needsBrowser, openPage } from './browser.js';
import { openHtml, sharedBrowser } from './pages.js';

const filler = 'a very long name of a variant, '.repeat(3);
const [blue, green] = ['blue', 'green'].map((colour) => `${filler}${colour} & ${filler}end`);
const warned = (message) => ({ warnings: [{ code: 'odd', message }] });
/** One request in ten is slow. Those of second 4 all fail, but only two seconds later. */
const sampleAt = (second, index) => (second === 4 ? { ms: 2000, error: 'Timeout' } : { ms: index % 10 ? 100 : 1100 });
const report = reportOf(
  {
    [blue]: [runOf(steady(20, 10, sampleAt), warned('Plain to see.'))],
    [green]: [
      runOf(
        steady(20, 10, () => ({ ms: 70 })),
        warned('Folded away.'),
      ),
    ],
  },
  { budgets: ['p95<500ms'] },
);

const latencyChart = (page) =>
  page
    .locator('.stack canvas')
    .last()
    .evaluate((canvas) => {
      const { scales, data } = window.Chart.getChart(canvas);
      return {
        name: canvas.ariaLabel,
        scale: scales.y.type,
        ticks: scales.x.ticks.map(({ label }) => label),
        lines: data.datasets.map((line) => line.data.map(({ y }) => y)),
        theme: document.documentElement.style.colorScheme,
      };
    });

test('a report with failures and long names', needsBrowser, async (context) => {
  const { page, errors } = await openHtml(context, renderHtml(report));
  const answer = page.locator('#answer');
  const canvas = answer.locator('.stack canvas').last();

  await context.test('a second in which all failed reads so, and is red', async () => {
    for (const key of ['Home', ...Array(4).fill('ArrowRight')]) await canvas.press(key);
    assert.deepEqual(await answer.locator('figure + figure .reading').allTextContents(), [
      '100%',
      '0%',
      'all failed',
      '70 ms',
    ]);
    const redness = await answer
      .locator('canvas')
      .nth(1)
      .evaluate((element) => {
        const { scales, chartArea } = window.Chart.getChart(element);
        const copy = new OffscreenCanvas(element.width, element.height).getContext('2d', { willReadFrequently: true });
        copy.drawImage(element, 0, 0);
        const pixelAt = (seconds) =>
          copy.getImageData(scales.x.getPixelForValue(seconds), chartArea.top + 30, 1, 1).data;
        return [3.5, 4.5, 6.5].map((seconds) => pixelAt(seconds)[0] - pixelAt(seconds)[2] > 25);
      });
    assert.deepEqual(redness, [false, true, false]);
  });

  await context.test('a rate does not plunge in the last bucket', async () => {
    assert.equal(report.variants[1].runs[0].timeline.succeededPerSecond.at(-1), 1);
    assert.equal((await chartsOn(page))[0].lines[1].values.at(-1), 20);
  });

  await context.test('a legend keeps the part in which long names differ', async () => {
    const names = await answer.locator('.key button span').allInnerTexts();
    assert.deepEqual(
      names.map((name) => name.length <= 48 && /blue|green/.exec(name)[0]),
      ['blue', 'green'],
    );
  });

  await context.test('print includes folded warnings', async () => {
    assert.doesNotMatch(await page.innerText('#warnings'), /Folded away/);
    await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
    assert.match(await page.innerText('#warnings'), /Folded away/);
    await page.evaluate(() => dispatchEvent(new Event('afterprint')));
    assert.doesNotMatch(await page.innerText('#warnings'), /Folded away/);
  });

  await context.test('the view survives a link to a section, and a reload', async () => {
    await canvas.press('+');
    await answer.getByLabel('Figure of latency').selectOption('mean');
    for (const name of [/^a very.*green/, 'Log scale', 'Clock time'])
      await answer.getByRole('button', { name }).click();
    await page.getByRole('button', { name: 'Dark' }).click();
    await page.getByRole('link', { name: 'Latency' }).click();
    await page.waitForURL(/#latency&zoom=1.75-7.25&hide=a\+very.*&statistic=mean&scale=log&time=clock&theme=dark$/);
    await page.reload();
    assert.deepEqual(await latencyChart(page), {
      name: 'Latency, mean, by time sent',
      scale: 'logarithmic',
      ticks: [2, 3, 4, 5, 6, 7].map((second) => `00:00:0${second}`),
      lines: [[200, 200, 200, 200, null, 200, 200, 200, 200, 200, null], []],
      theme: 'dark',
    });
    assert.ok(await page.evaluate(() => scrollY > 500));
  });

  await context.test('an address that does not fit shows the whole', async () => {
    await page.evaluate(() => (location.hash = 'zoom=9-x&hide=nobody&statistic=p7&run=9&theme=%'));
    await page.waitForURL(/#$/);
    const { name, ticks, lines } = await latencyChart(page);
    assert.deepEqual([name, ticks[0], lines[1][0]], ['Latency, p95, by time sent', '0 s', 70]);
    assert.deepEqual(errors, []);
  });
});

test('the index and a stored report link both ways, and a copy links nowhere', needsBrowser, async (context) => {
  const root = workFolder(context);
  const folder = await newBatchFolder(root, 'shop');
  writeFileSync(join(folder, 'report.html'), renderHtml(report));
  writeFileSync(join(folder, 'report.json'), JSON.stringify(report));
  writeFileSync(join(root, 'index.html'), renderIndex(await listBatches(root)));
  const { page } = await openPage(await sharedBrowser(), join(root, 'index.html'));
  const index = page.url();
  await page.getByRole('link').click();
  await page.getByRole('link', { name: 'All results' }).click();
  await page.waitForURL(index);

  copyFileSync(join(folder, 'report.html'), join(root, 'report.html'));
  await page.goto(index.replace('index.html', 'report.html'));
  await page.getByRole('button', { name: 'Dark' }).waitFor();
  assert.equal(await page.getByRole('link', { name: 'All results' }).count(), 0);
});

test('labels and stacks, on a phone', needsBrowser, async (context) => {
  const { page, errors } = await openHtml(context, renderHtml(shopReport()), { viewport: { width: 360, height: 740 } });
  const frames = () => page.locator('.flame button').allTextContents();

  await context.test('the table of labels is in sight, and each label has a timeline and its errors', async () => {
    const { x, width } = await page.locator('#labels td[data-title="p99 (ms)"]').first().boundingBox();
    assert.ok(x + width <= 360);
    await page.getByLabel('Label to draw').selectOption({ label: 'Checkout' });
    const { lines } = (await chartsOn(page)).find(({ name }) => name.includes('one label'));
    assert.deepEqual(
      lines.map(({ values }) => values.filter(Boolean)),
      [[602], [2408]],
    );
    assert.match(await page.getByRole('group', { name: 'Errors by label' }).textContent(), /RefundHTTP 4091100%/);
  });

  await context.test('the flame graph shows a difference, and follows the zoom', async () => {
    const note = () => page.locator('[data-slot="flame"] .note').first().innerText();
    assert.equal((await frames())[1], 'Shop.Pay (Shop.cs:42): 80%, 4 ms a request against 1 ms');
    assert.match(await note(), /divided by the 602 requests that after served, and the 602 requests that before/);
    await page.evaluate(() => (location.hash = 'zoom=2-5&frames=all&against='));
    await page.getByRole('button', { name: 'Server.Run' }).waitFor();
    assert.deepEqual(
      (await frames()).slice(1).map((text) => text.split(',')[0]),
      ['Server.Run: 100%', 'Shop.Pay (Shop.cs:42): 100%', 'Thread.Sleep: 100%'],
    );
    await page.evaluate(() => (location.hash = 'zoom=4-7'));
    await page.getByText('Nothing to compare: no thread of after was seen at work in this time.').waitFor();
    assert.deepEqual(errors, []);
  });
});
