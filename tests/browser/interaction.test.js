import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { renderHtml } from '../../dist/render/html/report.js';
import { spikeReport } from '../render/reports.js';
import { chartsOn, needsBrowser } from './browser.js';
import { openHtml } from './pages.js';

test('a report of two variants and two repeats', needsBrowser, async (context) => {
  const report = spikeReport({ repeats: 2, threads: { blocking: 6, awaiting: 64 } });
  const [blocking] = report.variants;
  const typical = blocking.runs[blocking.overview.typicalRun];
  const { page, errors, requests } = await openHtml(context, renderHtml(report));
  const headline = page.locator('.stack canvas').last();
  const press = (name, within = '#answer') => page.locator(within).getByRole('button', { name }).click();
  const chart = async (name) => (await chartsOn(page)).find((each) => each.name.startsWith(name));
  const readings = (name) => page.locator(`figure:has(canvas[aria-label^="${name}"]) .reading`).allInnerTexts();
  const timeRanges = async () => {
    const timelines = (await chartsOn(page)).filter(({ name }) => !name.startsWith('Distribution'));
    return [...new Set(timelines.map(({ x }) => `${Math.round(x.min)} to ${Math.round(x.max)}`))];
  };
  const whole = [`0 to ${Math.max(...blocking.runs.map((run) => run.timeline.sentPerSecond.length))}`];
  const moveTo = async (seconds) => {
    const x = await headline.evaluate(
      (canvas, at) => window.Chart.getChart(canvas).scales.x.getPixelForValue(at),
      seconds,
    );
    const box = await headline.boundingBox();
    await page.mouse.move(box.x + x, box.y + box.height / 2);
  };

  await context.test('draws every timeline from zero, on shared axes, in one colour a variant', async () => {
    const charts = await chartsOn(page);
    assert.deepEqual(
      charts.filter(({ painted, y }) => !painted || y.min !== 0),
      [],
    );
    assert.deepEqual(await timeRanges(), whole);
    const column = (name) => charts.filter((each) => each.name.startsWith(`${name}: `));
    assert.equal(
      column('blocking')
        .map(({ name, lines }) => [name.slice(10), ...lines.map(({ label }) => label)].join(' ').trim())
        .join('; '),
      'Load, by time sent planned sent; Pool queue; Concurrency in flight users; ' +
        'Mean connect wait, by time sent; Work items; Server memory',
    );
    assert.deepEqual(
      column('awaiting').map(({ y }) => y),
      column('blocking').map(({ y }) => y),
    );
    const [queue] = column('blocking')[1].lines;
    assert.deepEqual(queue.values, typical.server.timeline.queue);
    assert.equal(queue.color, charts[0].lines[0].color);
    assert.notEqual(queue.color, charts[0].lines[1].color);
  });

  await context.test('one cursor reads every timeline', async () => {
    await moveTo(10.5);
    assert.deepEqual(await readings('blocking: Pool queue'), [String(typical.server.timeline.queue[10])]);
    assert.equal((await readings('Latency'))[0], `${Number((typical.timeline.p95Ms[10] / 1000).toPrecision(3))} s`);
    assert.equal(await page.locator('.cursor').count(), await page.locator('canvas[tabindex]').count());
    await page.mouse.move(0, 0);
    assert.equal(await page.locator('.cursor').count(), 0);
  });

  await context.test('dragging zooms every timeline, with Shift it pans, and the button resets', async () => {
    const drag = async (from, to) => {
      await moveTo(from);
      await page.mouse.down();
      await moveTo((from + to) / 2);
      await moveTo(to);
      await page.mouse.up();
    };
    await drag(10, 20);
    assert.deepEqual(await timeRanges(), ['10 to 20']);
    await page.keyboard.down('Shift');
    await drag(18, 14);
    await page.keyboard.up('Shift');
    const [panned, ...others] = await timeRanges();
    assert.ok(parseInt(panned) > 10 && others.length === 0, panned);
    await press('Reset zoom');
    assert.deepEqual(await timeRanges(), whole);
  });

  await context.test('the keyboard moves the cursor and zooms', async () => {
    await page.mouse.move(0, 0);
    for (const key of ['Home', 'Shift+ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft']) await headline.press(key);
    assert.equal(await page.innerText('.stack figure:last-child .cursor'), '11 s to 12 s');
    assert.deepEqual(await readings('blocking: Pool queue'), [String(typical.server.timeline.queue[11])]);
    await headline.press('+');
    assert.deepEqual(await timeRanges(), ['3 to 20']);
    await headline.press('Escape');
    assert.deepEqual(await timeRanges(), whole);
  });

  await context.test('the legend hides a variant everywhere, and the axes follow', async () => {
    const entry = page.locator('#answer').getByRole('button', { name: 'blocking' });
    await entry.press('Enter');
    const charts = await chartsOn(page);
    assert.doesNotMatch(JSON.stringify(charts), /blocking/);
    assert.ok(charts[2].y.max < 1000);
    assert.equal(await entry.getAttribute('aria-pressed'), 'false');
    await page.keyboard.press('Enter');
    assert.equal((await chart('Latency')).lines.length, 2);
  });

  await context.test('latency takes a log scale on request', async () => {
    await press('Log scale');
    const types = Object.fromEntries((await chartsOn(page)).map(({ name, y }) => [name, y.type]));
    assert.deepEqual([types['Latency, p95, by time sent'], types['blocking: Pool queue']], ['logarithmic', 'linear']);
    await press('Log scale');
    assert.equal((await chart('Latency')).y.type, 'linear');
  });

  await context.test('variants can be overlaid, and another run chosen', async () => {
    await press('Overlaid', '#timelines');
    const other = blocking.runs.find((run) => run !== typical);
    await page.selectOption('#timelines select', String(other.repeat));
    const { lines } = await chart('Pool queue');
    assert.deepEqual(
      lines.map(({ label }) => label),
      ['blocking', 'awaiting'],
    );
    assert.deepEqual(lines[0].values, other.server.timeline.queue);
    assert.notDeepEqual(lines[0].values, typical.server.timeline.queue);
  });

  await context.test('a heading sorts by value, down, up and back', async () => {
    const table = page.getByRole('group', { name: 'Labels' });
    const p95s = async () =>
      (await table.locator('td:nth-last-child(2)').allInnerTexts()).map((text) => Number(text.replace(',', '')));
    const unsorted = await p95s();
    const rising = unsorted.toSorted((a, b) => a - b);
    for (const expected of [rising.toReversed(), rising, unsorted]) {
      await table.getByRole('button', { name: 'p95' }).press('Enter');
      assert.deepEqual(await p95s(), expected);
    }
  });

  await context.test('a chart saves as PNG', async () => {
    const [download] = await Promise.all([page.waitForEvent('download'), press('Save as PNG: Latency')]);
    assert.equal(download.suggestedFilename(), 'spike-Latency-p95-by-time-sent.png');
    const png = readFileSync(await download.path());
    assert.deepEqual([png.toString('latin1', 1, 4), png.readUInt32BE(16)], ['PNG', 2000]);
    assert.ok(png.length > 40_000, 'An empty picture is far smaller.');
  });

  await context.test('nothing was logged or fetched', () => assert.deepEqual([...errors, ...requests], []));
});
