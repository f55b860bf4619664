import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pageData } from '../../dist/render/html/parts/page-data.js';
import { errorsTable, labelErrorsTable } from '../../dist/render/tables/lists.js';
import { spikeTable } from '../../dist/render/tables/runs.js';
import { readReport } from '../../dist/store/report.js';
import { reportOf, runOf, steady } from '../analyze/builders.js';

const readRow = ({ headings, rows }, ...titles) =>
  titles.map((wanted) => rows[0][headings.findIndex(({ title }) => title === wanted)]?.text);

const shapes = {
  'all at once': () => 1,
  'few at first and at last': (second) => ({ 20: 50, 21: 10, 29: 25 })[second] ?? 1,
};

for (const [name, oneIn] of Object.entries(shapes)) {
  test(`time-outs that come ${name} have one pair of times everywhere`, () => {
    const samples = steady(50, 60, (second, index) =>
      second >= 20 && second < 30 && index % oneIn(second) === 0 ? { ms: 5000, error: 'request timeout' } : { ms: 20 },
    );
    const report = reportOf({ shop: [runOf(samples)] }, { budgets: ['error-rate<1%'] });
    assert.match(report.findings[0].headline, /failed from 20 s to 30 s/);
    const { marks } = pageData(report).variants[0].runs[0];
    assert.deepEqual(marks.at(-1).spans, [{ fromSeconds: 20, toSeconds: 30 }]);
    for (const table of [errorsTable(report), labelErrorsTable(report)])
      assert.deepEqual(readRow(table, 'Sent from', 'Sent until', 'First ended at'), ['20 s', '30 s', undefined]);
    const ofRecovery = readRow(spikeTable(report), 'Budget broke at', 'Failures sent from', 'Time to recover');
    assert.deepEqual(ofRecovery, ['20 s', '20 s', '10 s']);
  });
}

test('a stored report that has only the ends of its failures calls them that', async () => {
  const report = await readReport('tests/fixtures/format-1/k6/report.json');
  report.variants[0].runs[0].errors = [{ cause: 'HTTP 503', count: 2, firstAtSeconds: 3, lastAtSeconds: 4 }];
  assert.deepEqual(readRow(errorsTable(report), 'Sent from', 'First ended at'), [undefined, '3 s']);
});
