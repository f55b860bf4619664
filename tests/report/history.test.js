import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { DomUtils, parseDocument } from 'htmlparser2';
import { writeIndex } from '../../dist/commands/index-page.js';
import { readBaseline } from '../../dist/store/listings.js';
import { assertRefused, loadlab, readJson, workFolder } from '../run/support.js';

const released = join(import.meta.dirname, '..', 'fixtures', 'format-1', 'k6', 'report.json');

/** The text of a report.json of one variant, on a day of January. */
function batch(day, p95, change = () => {}) {
  const report = readJson(released);
  report.variants.length = 1;
  report.variants[0].overview.primary = p95;
  report.startedAt = `2026-01-${String(day).padStart(2, '0')}T10:00:00.000Z`;
  report.source = { commit: `c0ffee${day}`.padEnd(40, '0'), branch: 'fix/<b>', hasChanges: false };
  change(report, report.variants[0].runs[0]);
  return JSON.stringify(report);
}

const listSteps = (page) => DomUtils.textContent(parseDocument(page)).match(/From \d+ ms to [^.]+/g);

/** The charts of an index of these reports, each in a folder with a page. */
async function drawTrends(t, reports) {
  const files = Object.entries(reports).flatMap(([name, json]) => [
    [`${name}/report.json`, json],
    [`${name}/report.html`, ''],
  ]);
  const page = readFileSync(await writeIndex(workFolder(t, Object.fromEntries(files))), 'utf8');
  return page.match(/<figure class="trend">.*?<\/figure>/g);
}

const otherTests = {
  server: (report, name) => (report.variants[0].settings = { url: `https://${name}.example.com` }),
  'server in a variable': (report, name) => (report.variants[0].settings = { url: '${API}', addressDigest: name }),
  'server of a script': (report, name) => {
    report.variants[0].settings = { server: 'named by the script' };
    report.variants[0].runs[0].labels[0].name = `https://${name}.example.com/orders`;
    delete report.variants[0].labels;
  },
  'scenario of the same title': (report, name) => (report.command = `loadlab run load/${name}.yaml --gate`),
  request: (report, name) => (report.variants[0].settings.request = `GET /${name}`),
  setting: (report, name) => (report.variants[0].settings.proxy = name),
};

for (const [what, apply] of Object.entries(otherTests)) {
  test(`another ${what} has a chart of its own, and is no step`, async (t) => {
    const reports = [100, 101, 99, 300, 302, 299].map((p95, day) =>
      batch(day + 1, p95, (report) => apply(report, day < 3 ? 'near' : 'distant')),
    );
    const charts = await drawTrends(t, reports);
    assert.deepEqual(
      charts.map((chart) => /near|distant/.exec(chart)?.[0]),
      ['near', 'distant'],
    );
    assert.equal(listSteps(charts.join()), null);
  });
}

test('a batch in which all failed is a cross, and it and a step lead to their reports', async (t) => {
  const allFailed = (report, run) => Object.assign(run.summary, { errorRate: 1, failed: run.summary.requests });
  const neverRan = (report, run) => {
    report.startedAt = report.variants[0].overview = null;
    run.status = 'failed';
  };
  const [chart] = await drawTrends(t, {
    ...[100, 101, 99, 300, 302].map((p95, day) => batch(day + 1, p95)),
    '2026-01-07T10-00-00': batch(7, null, neverRan),
    failed: batch(9, null, allFailed),
  });
  assert.deepEqual(chart.match(/No figure \(.*?\)/g), [
    'No figure (recorded no request)',
    'No figure (failed every request)',
  ]);
  assert.match(chart, /The last batch with a cross failed every request: <a href="\.\/failed\/report\.html">/);
  assert.match(chart, /From 100 ms to 301 ms at <a href="\.\/3\/report\.html">/);
});

test('the index is rebuilt from folders that were copied in, and marks the step on its own line', async (t) => {
  const elsewhere = (report, run) => (run.machine.cores = 64);
  const heavier = (report, run) => (run.load.description = '9,000/s for 1 h');
  const files = Object.fromEntries([
    ...[100, 102, 99, 180, 182, 179].map((p95, day) => [`results/job-${day}/out/report.json`, batch(day + 1, p95)]),
    ['results/job-0/out/report.html', ''],
    ['results/again/report.json', batch(1, 100)],
    ['results/damaged/report.json', '{'],
    ['results/partial/report.json', batch(7, 5, (report, run) => (run.status = 'partial'))],
    ...[8, 9].map((day) => [`results/big-${day}/report.json`, batch(day, 10, elsewhere)]),
    ...[10, 11].map((day) => [`results/heavy-${day}/report.json`, batch(day, 900, heavier)]),
  ]);
  const folder = workFolder(t, files);
  assert.equal((await loadlab(folder, ['index'])).exitCode, 0);

  const page = readFileSync(join(folder, 'results', 'index.html'), 'utf8');
  const charts = page.split('<figure class="trend">').slice(1);
  assert.deepEqual(
    charts.map((chart) => chart.split('</figure>')[0].match(/<circle/g).length),
    [6, 2, 2],
  );
  assert.deepEqual(listSteps(page), ['From 100 ms to 180 ms at 2026-01-04 10:00:00 UTC, c0ffee4 on fix/<b>']);
  assert.match(page, /href="\.\/job-0\/out\/report\.html"/);
  assertRefused(await loadlab(folder, ['index', 'nowhere']), /no folder nowhere/);
});

test('a batch that was quick because it failed is no step for the better', async (t) => {
  const failing = (report, run) => Object.assign(run.summary, { errorRate: 0.8, failed: 0.8 * run.summary.requests });
  const folder = workFolder(
    t,
    Object.fromEntries(
      [100, 102, 99, 5, 6, 101, 200, 201].map((p95, day) => [
        `results/${day}/report.json`,
        batch(day + 1, p95, p95 < 10 ? failing : undefined),
      ]),
    ),
  );
  await loadlab(folder, ['index']);
  const page = readFileSync(join(folder, 'results', 'index.html'), 'utf8');
  assert.equal(page.match(/<circle class="bad"/g).length, 2);
  assert.match(page, /5 ms \(failed 80% of its requests\)/);
  assert.deepEqual(listSteps(page), ['From 101 ms to 201 ms at 2026-01-07 10:00:00 UTC, c0ffee7 on fix/<b>']);
});

test("a scenario's folder as the baseline means its latest complete batch, and never the one being judged", async (t) => {
  const folder = workFolder(t, {
    'shop/z/report.json': batch(1, 1),
    'shop/a/report.json': batch(2, 2),
    'shop/b/report.json': batch(3, 3, (report, run) => (run.status = 'partial')),
    'other/a/report.json': batch(4, 4, (report) => (report.title = 'Other')),
  });
  const dayOf = async (...args) => (await readBaseline(...args)).variants[0].overview.primary;
  assert.equal(await dayOf(join(folder, 'shop')), 2);
  assert.equal(await dayOf(join(folder, 'shop'), [join(folder, 'shop', 'a')]), 1);
  assert.equal(await dayOf(join(folder, 'shop', 'b')), 3);
  await assert.rejects(readBaseline(folder), /several scenarios/);
  await assert.rejects(readBaseline(join(folder, 'other'), [join(folder, 'other', 'a', 'report.json')]), /no earlier/);
});
