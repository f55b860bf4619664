import assert from 'node:assert/strict';
import { test } from 'node:test';
import { renderHtml } from '../../dist/render/html/report.js';
import { flatRun, reportOf } from '../analyze/builders.js';
import { needsBrowser } from './browser.js';
import { openHtml } from './pages.js';

test('on paper each chart of a column names its variant, and no name is cut', needsBrowser, async (context) => {
  const names = [1, 2, 3, 4, 5].map((count) => `The shop behind a proxy, with a pool of ${count}`);
  const report = reportOf(Object.fromEntries(names.map((name) => [name, [flatRun(10)]])));
  const { page } = await openHtml(context, renderHtml(report));
  await page.emulateMedia({ media: 'print' });
  const columns = await page.$$eval('.side-by-side > div', (all) =>
    all.map((column) =>
      [...column.querySelectorAll('figcaption > span')].map((title) => getComputedStyle(title, '::before').content),
    ),
  );
  assert.deepEqual(
    columns.map((titles) => [...new Set(titles)]),
    names.map((name) => [`"${name}"`]),
  );
  const cut = await page.$$eval('#answer :is(.key, .key span, .table)', (all) =>
    all.filter((part) => part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 1),
  );
  assert.equal(cut.length, 0);
});
