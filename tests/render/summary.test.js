import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { withGate } from '../../dist/commands/reporting/gate.js';
import { summarize } from '../../dist/render/common/summary.js';
import { serverTiles } from '../../dist/render/html/parts/server-tiles.js';
import { renderMarkdown } from '../../dist/render/markdown.js';
import { renderTerminal } from '../../dist/render/terminal.js';
import { bySecond, flatRun, reportOf, runOf, steady } from '../analyze/builders.js';
import { capacityReport, spikeReport } from './reports.js';

const against = { ref: 'main', commit: 'abc' };
const countWords = (text) => text.match(/\S+/g).length;
const readLines = ({ lines }) => Object.fromEntries(lines.map(({ title, text }) => [title, text]));
const gated = (variants, options) => withGate(reportOf(variants, options), { gate: true });
const wordy = (name, count) => `${'a name that goes on, '.repeat(count)}${name}`;

test('the lines are about the variant in trouble, and there are none when all are fine', () => {
  const summary = summarize(spikeReport());
  assert.equal(summary.subject, 'blocking');
  assert.match(readLines(summary).Why, /^Thread-pool starvation/);
  assert.match(readLines(summary).Try, /pool/);
  for (const report of [
    reportOf({ a: [flatRun(100)] }),
    reportOf({ a: [flatRun(100)], b: [flatRun(300)] }, { budgets: ['p95<500ms'] }),
    reportOf({ main: [flatRun(900, { failing: 30 })], 'Working tree': [flatRun(100)] }, { against }),
  ]) {
    const { subject, lines } = summarize(report);
    assert.deepEqual([subject, lines], [undefined, []]);
  }
});

test('in a search with no variant in trouble, what limited one is told with its rate and takes no chart', () => {
  const report = { ...capacityReport(), comparisons: [] };
  const [, variant] = report.variants;
  const [diagnosis] = variant.capacity.firstMiss.diagnoses;
  Object.assign(diagnosis, { cause: 'memory-pressure', headline: 'Memory pressure' });
  const series = ['pause', 'cpu'].map((role) => ({ name: role, role, unit: '%', values: [5, 5] }));
  for (const run of variant.runs) run.server = { series };
  assert.equal(summarize(report).subject, undefined);
  assert.match(renderTerminal(report, { columns: 200 }), /Also seen: In proxied: Memory pressure at 400\/s\./);
  assert.equal(serverTiles(report, { variant })[0].title, 'cpu');
  variant.budget = 'missed';
  assert.equal(serverTiles(report, { variant })[0].title, 'pause');
});

test("a server's peak says when it is of more runs than its chart shows", () => {
  const meanings = [1, 3].map((repeats) => {
    const report = spikeReport({ repeats });
    return serverTiles(report, { variant: report.variants[0] })[0].meaning;
  });
  assert.deepEqual(meanings, ['peak', 'peak of 3 runs']);
});

test('a gated variant that misses is explained before a worse one that is not gated', () => {
  const report = reportOf({ worse: [flatRun(9000)], bad: [flatRun(900)] }, { budgets: ['p95<500ms'] });
  assert.equal(summarize(report).subject, 'worse');
  const { subject, gate } = summarize(withGate(report, { gateVariant: ['bad'] }));
  assert.deepEqual([subject, gate.text], ['bad', 'Missed: p95<500ms. It judges only bad.']);
});

test('of the variants that miss, the one that the question asks about is explained', () => {
  const asked = { asked: { kind: 'remedy', subject: 'A cache' }, runs: [flatRun(800)] };
  const report = reportOf({ plain: [flatRun(900)], asked, worst: [flatRun(9000)] }, { budgets: ['p95<500ms'] });
  assert.equal(summarize(report).subject, 'asked');
});

test('a bare result file gives its error, or says why it has no cause', () => {
  const failing = summarize(reportOf({ api: [flatRun(20, { failing: 30 })] }));
  assert.deepEqual(readLines(failing), { Why: 'The commonest error is "HTTP 503".' });
  const slow = summarize(gated({ api: [flatRun(900)] }, { budgets: ['p95<500ms'] }));
  assert.deepEqual([slow.gate.title, slow.gate.text], ['Gate failed', 'Missed: p95<500ms.']);
  assert.match(slow.answer, /^api misses p95<500ms\./);
  assert.deepEqual(readLines(slow), { Why: 'Unknown, since nothing was recorded of the server.' });
  const dead = summarize(reportOf({ api: [flatRun(20, { failing: 100 })] }));
  assert.deepEqual([dead.answer, dead.lines], ['api failed every request, most often with "HTTP 503".', []]);
});

test('a pass says what it could have missed, and the outputs keep one order', () => {
  const report = gated({ main: [flatRun(100)], 'Working tree': [flatRun(101)] }, { against });
  const { gate, answer, lines } = summarize(report);
  assert.match(gate.text, /^It could have missed a slowdown of up to \d+%/);
  assert.deepEqual([answer, lines], ['No slowdown was found: p95 is 101 ms, against 100 ms in main, on one run.', []]);
  const failed = gated({ main: [flatRun(100)], 'Working tree': [flatRun(100, { failing: 30 })] }, { against });
  for (const text of [renderTerminal(failed, { columns: 200 }), renderMarkdown(failed)])
    assert.match(
      text,
      /Gate failed\W+It found more failures\.[^]*fails 30% of its requests[^]*Why[^]*HTTP 503[^]*Variant/,
    );
});

const blaming = (ms, name, line = 7) => ({
  ...flatRun(ms),
  culprits: [{ function: name, file: 'a.js', line, activity: 'cpu', call: null, share: 0.8, labels: [] }],
  diagnoses: [
    { ...spikeReport().variants[0].runs[0].diagnoses[0], cause: 'cpu-saturation', headline: 'CPU saturation' },
  ],
});

test('of repeats, the function that most of them blame is named, though the median run blames another', () => {
  const runs = [blaming(800, 'hash'), blaming(900, 'stray'), blaming(1000, 'hash')];
  const { Why, Where } = readLines(summarize(reportOf({ api: runs }, { budgets: ['p95<500ms'] })));
  assert.deepEqual(
    [Why, Where],
    ['CPU saturation: requests spend 80% of their time computing, or queued behind that.', 'hash (a.js:7)'],
  );
});

test('the terminal does not repeat that the only label is slower, nor a cause that variants share', () => {
  const report = reportOf({ a: [blaming(600, 'hash', 6)], b: [blaming(3000, 'hash')] }, { budgets: ['p95<500ms'] });
  assert.deepEqual(
    report.findings.map(({ kind }) => kind),
    ['label-slower'],
  );
  assert.doesNotMatch(renderTerminal(report, { columns: 200 }), /Slower:|Also seen/);
});

test('the Markdown shows the variant in trouble beside the one that it is held against', () => {
  const variants = Object.fromEntries(Array.from({ length: 14 }, (_, index) => [`v${index}`, [flatRun(900 + index)]]));
  const [open] = renderMarkdown(reportOf({ ...variants, fine: [flatRun(100)] }, { budgets: ['p95<500ms'] })).split(
    '<details>',
  );
  assert.match(open, /\| v13 \|.*\n\| fine \|/);
});

test('a finding that the answer tells without figures has them further down', () => {
  const report = reportOf({ api: [flatRun(20)] });
  const headline = 'Latency drifted up from 1 h into the run.';
  report.findings = [{ kind: 'drift', variant: 'api', label: null, headline, isInVerdict: true }];
  assert.ok(renderTerminal(report, { columns: 200 }).includes(`Drift: ${headline}`));
});

test('a gate that cannot be judged gives the reason, without the name of a default check', () => {
  const shop = (labels) => runOf(steady(50, 5, (_, index) => ({ ms: 20, label: labels[index % labels.length] })));
  const report = gated({ api: [shop(['Home'])] }, { baseline: reportOf({ api: [shop(['Home', 'Pay'])] }) });
  assert.equal(summarize(report).gate.text, '"Pay": It had no request, against 125 in the baseline.');
});

test('only a web address of a stored report becomes a link', () => {
  const report = spikeReport();
  const culprit = { function: 'load', file: 'a.js', line: 7, activity: 'cpu', call: null, share: 1, labels: [] };
  report.variants[0].runs[0].culprits = [culprit];
  const render = (address) =>
    renderMarkdown({ ...report, source: { commit: 'abc', links: [{ file: 'a.js', address }] } });
  const address = 'https://github.example.com/shop/api/blob/abc/a.js';
  assert.ok(render(address).includes(`**Where:** [load (a.js\\:7)](${address}#L7)`));
  for (const other of ['javascript:alert(1)', `${address}) @all (`]) assert.doesNotMatch(render(other), /\]\(/);
});

test('any report has an answer of 45 words that hides no trouble, and under 200 words before the folds', () => {
  const at = (perSecond, more) => ({ facts: { load: { ratePoints: [{ atSeconds: 0, perSecond }] }, ...more } });
  const labelled = (sample) =>
    runOf(
      steady(60, 4, (_, index) => ({ label: wordy(`L${index % 6}`, index % 6), ms: 20, ...sample(index % 6) })),
      at(60),
    );
  const runs = [
    flatRun(100, at(20)),
    flatRun(900, at(80)),
    flatRun(5, { failing: 40, ...at(50) }),
    flatRun(5, { failing: 100, ...at(5) }),
    flatRun(50, { dropped: bySecond([90]), ...at(60) }),
    flatRun(1, at(70, { status: 'partial', problem: wordy('The server exited.', 20) })),
    labelled(() => ({})),
    labelled((label) => ({ ms: 20 + 200 * label })),
    labelled((label) => label > 3 && { error: wordy('refused', 12) }),
  ];
  const batches = fc.record({
    kind: fc.constantFrom('plain', 'against', 'bisect', 'baseline', 'remedy', 'cost', 'sweep', 'search'),
    budgets: fc.subarray(['p95<500ms', 'error-rate<1%', `${wordy('L5', 5)}:p95<100ms`, 'p95<+10%']),
    length: fc.constantFrom(0, 0, 1, 12),
    choices: fc.array(fc.array(fc.nat(runs.length - 1), { minLength: 1, maxLength: 2 }), {
      minLength: 2,
      maxLength: 12,
    }),
    most: fc.constantFrom(1, 2, 3, 12),
  });
  const property = fc.property(batches, ({ kind, budgets, length, choices, most }) => {
    const isPair = kind === 'against' || kind === 'bisect';
    const variants = choices.slice(0, isPair ? 2 : most).map((indexes, index) => [
      wordy(`v${index}`, length),
      {
        runs: indexes.map((choice) => runs[choice]),
        capacitySearch: kind === 'search',
        ...(kind === 'sweep' && { group: wordy(`g${index % 3}`, length), settings: { users: Math.floor(index / 3) } }),
        ...(index > 0 && ['remedy', 'cost'].includes(kind) && { asked: { kind, subject: wordy(`S${index}`, length) } }),
      },
    ]);
    const suspects = choices.slice(0, most).map(() => ({ commit: 'a'.repeat(40), subject: wordy('Sort', length) }));
    const report = gated(Object.fromEntries(variants), {
      title: wordy('Shop', length),
      question: wordy('Is it slower?', length),
      budgets,
      sweptSetting: kind === 'sweep' ? 'users' : null,
      baseline: kind === 'baseline' ? reportOf({ [variants[0][0]]: [runs[6]] }) : null,
      ...(isPair && { against: { ...against, ...(kind === 'bisect' && { bisect: { suspects, share: 0.3 } }) } }),
    });
    const { text } = report.verdict;
    assert.ok(countWords(text) <= 45, text);
    assert.doesNotMatch(text, /undefined|null|NaN|Infinity|\s\s/);
    assert.match(text, /[^ ]\.$/);
    const judged = report.variants.filter((one) => one.runs.some(({ status }) => status === 'complete'));
    if (judged.some(({ runs }) => runs.some(({ summary }) => summary.failed > 0)) && kind !== 'search')
      assert.match(text, /fail/);
    if (judged.some(({ budget }) => budget === 'missed') && kind !== 'search' && !isPair && kind !== 'baseline')
      assert.match(text, /miss|not enough|is enough|No variant holds up|failed every request/);
    if (report.variants.some((one) => one.runs.some(({ status }) => status !== 'complete')))
      assert.match(text, /complete|finish/);
    if (
      report.variants.every(({ runs }) => runs.length === 1) &&
      / times (slower|as high)|No slowdown|is enough/.test(text)
    )
      assert.match(text, /one run/);

    const [open] = renderMarkdown(report).split('<details>');
    assert.ok(countWords(open) < 200, open);
    assert.match(open, /Gate/);
    if (report.gate.outcome === 'missed') assert.match(summarize(report).gate.text, /^(It found|Missed:) /);
    if (report.validity.level !== 'ok' && judged.length > 0) assert.match(open, /Unreliable|Caution/);
  });
  fc.assert(property, { seed: 21, numRuns: 250 });
});
