import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withGate } from '../../dist/commands/reporting/gate.js';
import { renderHtml } from '../../dist/render/html/report.js';
import { flatRun, reportOf, runOf, steady } from '../analyze/builders.js';
import { capacityReport, spikeReport, sweepReport } from '../render/reports.js';
import { chartsOn, needsBrowser } from './browser.js';
import { openHtml } from './pages.js';

const laptop = { width: 1366, height: 768 };
const phone = { width: 390, height: 844 };
const spike = withGate(spikeReport({ threads: { blocking: 6, awaiting: 64 } }), { gate: true });
const crowd = Array.from({ length: 20 }, (_, n) => [`${'a long name '.repeat(4)}${n}`, [flatRun(100 + 40 * n)]]);
const burst = Array.from({ length: 100 }, (_, index) => ({ at: index, ms: 1000 + index * 90 }));
const shop = (listMs) => [
  runOf(steady(40, 20, (_, index) => (index % 2 ? { label: 'List', ms: listMs } : { label: 'Report', ms: 90 }))),
];
const slowerLabel = reportOf({ before: shop(5), after: shop(20) });

/** Each with the titles of what stands beside the three charts. */
const cases = {
  'a failed gate': [spike, ['Pool threads', 'Server CPU']],
  'twenty long names': [reportOf(Object.fromEntries(crowd), { budgets: ['p95<500ms'] }), []],
  'a sweep': [sweepReport(), ['p95 by users']],
  'a search': [capacityReport(), ['Capacity']],
  'a burst': [reportOf({ a: [runOf(burst)] }), ['Distribution of latency, of successes']],
  'a slower label': [slowerLabel, ['Latency, p50, by label']],
  'nothing but failures': [reportOf({ a: [flatRun(100, { failing: 100 })] }), []],
};

const boxes = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
const timeAxes = (page) =>
  page.locator('.stack canvas').evaluateAll((all) =>
    all.map((canvas) => {
      const { x } = window.Chart.getChart(canvas).scales;
      return [x.min, x.max, ...[x.left, x.right].map((at) => Math.round(at + canvas.getBoundingClientRect().x))].join();
    }),
  );

for (const [name, [report, beside]] of Object.entries(cases)) {
  test(`the first screen of ${name}, on a laptop and a phone`, needsBrowser, async (context) => {
    const { page, errors } = await openHtml(context, renderHtml(report), { viewport: laptop });
    const stack = await boxes(page, '.stack canvas');
    const axes = await timeAxes(page);
    assert.deepEqual(axes, Array(3).fill(axes[0]));
    assert.ok(stack.every(({ height }) => height >= 60));
    for (const { bottom } of await boxes(page, '.screen :is(p, figure, canvas)'))
      assert.ok(bottom <= laptop.height, `A part ends at ${bottom}.`);
    const titles = await page
      .locator('.side figcaption > span')
      .evaluateAll((all) => all.map((each) => each.firstChild.textContent));
    assert.deepEqual(titles, beside);
    for (const { left } of await boxes(page, '.side figure')) assert.ok(left >= stack[0].right);
    assert.ok((await boxes(page, '#answer table'))[0].top >= stack[2].bottom);
    const charts = await page.locator('canvas').evaluateAll((all) => all.map((canvas) => canvas.ariaLabel));
    assert.deepEqual(charts, [...new Set(charts)]);

    await page.setViewportSize(phone);
    await page.waitForFunction((width) => document.documentElement.scrollWidth === width, phone.width);
    const [{ top }] = await boxes(page, '.stack canvas');
    assert.ok(top + 60 <= phone.height, `The charts start at ${top}.`);
    assert.deepEqual(errors, []);
  });
}

test('each chart has its figures, and says when it counts a request', needsBrowser, async (context) => {
  const { page } = await openHtml(context, renderHtml(spike));
  const [succeeded, errors, latency] = await chartsOn(page);
  assert.deepEqual(
    [succeeded.name, errors.name, latency.name],
    ['Successful requests, by time ended', 'Errors, by time sent', 'Latency, p95, by time sent'],
  );
  const { overview, runs } = spike.variants[0];
  const { timeline } = runs[0];
  assert.deepEqual(succeeded.lines[0].values.slice(0, 30), timeline.succeededPerSecond.slice(0, 30));
  const { fromSeconds, toSeconds } = spike.findings.find(({ kind }) => kind === 'failure-stretch').spans[0];
  const failing = errors.lines[0].values.flatMap((percent, second) => (percent ? second : []));
  assert.deepEqual([failing[0], failing.at(-1) + 1], [fromSeconds, toSeconds]);
  assert.deepEqual(await page.locator('.stack figure:nth-child(2) .figure').allTextContents(), [
    `${Math.round((100 * overview.failed) / overview.requests)}%`,
    '0%',
  ]);
});

test('latency opens on the figure that the answer rests on', needsBrowser, async (context) => {
  for (const [report, name, figures] of [
    [reportOf({ a: [flatRun(100)] }, { metric: 'mean' }), 'Latency, mean', ['100 ms']],
    [slowerLabel, 'Latency, p50 of List', ['20 ms', '5 ms']],
  ]) {
    const { page } = await openHtml(context, renderHtml(report));
    assert.equal((await chartsOn(page))[2].name, `${name}, by time sent`);
    assert.deepEqual(await page.locator('.stack figure:last-child .figure').allTextContents(), figures);
  }
});

test(
  'a long legend names the two variants of the figures, and the others on request',
  needsBrowser,
  async (context) => {
    const { page } = await openHtml(context, renderHtml(cases['twenty long names'][0]));
    const numbers = async () =>
      (await page.locator('.legend [aria-pressed]').allTextContents()).map((name) => Number(/\d+$/.exec(name)));
    assert.deepEqual(await numbers(), [0, 19]);
    await page.getByRole('button', { name: '18 more' }).click();
    assert.equal((await numbers()).length, 20);
  },
);

test('responses that come in waves are drawn at their exact mean', needsBrowser, async (context) => {
  const waves = [0, 5000, 10_000, 15_000].flatMap((at) => Array(40).fill({ at, ms: 4500 }));
  const samples = [
    ...waves,
    ...Array.from({ length: 20 }, (_, second) => ({ at: second * 1000, ms: 4500 - (second % 5) * 1000 })),
  ];
  const { page } = await openHtml(context, renderHtml(reportOf({ a: [runOf(samples)] })));
  assert.deepEqual((await chartsOn(page))[0].lines[0].values, Array(20).fill(9));
  assert.match(await page.innerText('.stack figcaption'), /in 5 s steps/);
});

test('one request past the end of the load is no leap of latency, and no drop', needsBrowser, async (context) => {
  const samples = [...steady(40, 4, () => ({ ms: 10 })), { at: 4010, ms: 90 }];
  const { page } = await openHtml(context, renderHtml(reportOf({ a: [runOf(samples)] })));
  const [succeeded, , latency] = await chartsOn(page);
  assert.deepEqual([succeeded.lines[0].values, latency.lines[0].values], [Array(4).fill(40), Array(4).fill(10)]);
});
