// Masking changes what is shown, never what is counted.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { report } from '../../dist/index.js';
import { bundledPath } from '../../dist/paths.js';
import { workFolder } from '../run/support.js';

const caseFile = (name) => bundledPath('tests', 'fixtures', 'cases', name);
const labelsOf = (model) => model.variants[0].runs[0].labels;
const [one, two] = ['/a?token=Zq7xWkfPa5mTe8uB', '/a?token=Hn4yRcdLb2wKs6gV'];

/** A result file with 30 requests for each [label, latency, error]. */
function jtl(...kinds) {
  const rows = Array.from({ length: 30 }, (_, round) =>
    kinds.map(([label, ms, error = '']) => `${1766671200000 + round * 100},${ms},${label},200,OK,${!error},${error}\n`),
  );
  return `timeStamp,elapsed,label,responseCode,responseMessage,success,failureMessage\n${rows.flat().join('')}`;
}

test('a budget finds its label among those that are masked alike, also in a stored report', async (t) => {
  const json = join(workFolder(t), 'report.json');
  const stored = await report(caseFile('masked-labels.jtl'), { json });
  const [confirm, form] = labelsOf(stored).map(({ name }) => name);
  assert.notEqual(confirm, form);
  for (const input of [caseFile('masked-labels.jtl'), json]) {
    const outcomeOn = async (label) =>
      (await report(input, { budget: [`${label}:p95<500ms`], gate: true })).gate.outcome;
    assert.equal(await outcomeOn('Reset password: confirm'), 'missed');
    assert.equal(await outcomeOn(confirm), 'missed');
    assert.equal(await outcomeOn('Reset password: form'), 'met');
    assert.equal(await outcomeOn('Reset password: cancel'), 'unknown');
  }
});

test('a value too short to be a secret is shown', async () => {
  const names = labelsOf(await report(caseFile('masked-query.jtl'))).map(({ name }) => name);
  assert.deepEqual(names, ['/rates?code=US', '/rates?code=DE']);
});

test('labels and errors stay apart without their secrets, however many there are', async (t) => {
  const tokens = Array.from({ length: 90 }, (_, index) => `Zq7xWkfPa${index}`);
  const kinds = [...tokens.map((token) => [`/a?token=${token}`, 5]), ['b', 5, `no ${one}`], ['b', 5, `no ${two}`]];
  const model = await report(join(workFolder(t, { 'r.jtl': jtl(...kinds) }), 'r.jtl'));
  assert.equal(new Set(labelsOf(model).map(({ name }) => name)).size, 91);
  assert.equal(new Set(model.variants[0].runs[0].errors.map(({ cause }) => cause)).size, 2);
  assert.doesNotMatch(JSON.stringify(model), /xWkfPa|yRcdLb/);
});

test('short secrets are numbered, so that the report cannot confirm a guess', async (t) => {
  const pins = ['/a?password=190377', '/a?password=482135'];
  const files = {
    'a.jtl': jtl([pins[0], 50], [pins[1], 900]),
    'b.jtl': jtl(['/a?password=777001', 50], ['/a?password=000412', 900]),
  };
  const folder = workFolder(t, files);
  const budget = [...pins, '/a?password=555555', '/a?password=*** #n.2'].map((label) => `${label}:p95<500ms`);
  const model = await report(join(folder, 'a.jtl'), { budget });
  const names = ['/a?password=*** #n.1', '/a?password=*** #n.2'];
  for (const each of [model, await report(join(folder, 'b.jtl'))])
    assert.deepEqual(
      labelsOf(each).map(({ name }) => name),
      names,
    );
  assert.deepEqual(
    model.variants[0].budgetResults.map(({ outcome }) => outcome),
    ['met', 'missed', 'unknown', 'missed'],
  );
  assert.doesNotMatch(JSON.stringify({ ...model, command: null }), /482135|190377/);
});

test('a baseline is matched by label, whatever the order, and with a look-alike gone', async (t) => {
  const files = { 'a.jtl': jtl([one, 50], [two, 900]), 'b.jtl': jtl([two, 900], [one, 900]), 'c.jtl': jtl([one, 900]) };
  const folder = workFolder(t, files);
  const baseline = join(folder, 'a.json');
  await report(`x=${join(folder, 'a.jtl')}`, { json: baseline });
  const outcomeOf = async (file, label) => {
    const model = await report(`x=${join(folder, file)}`, { baseline, budget: [`${label}:p95<+50%`] });
    return model.variants[0].budgetResults[0].outcome;
  };
  assert.equal(await outcomeOf('b.jtl', one), 'missed');
  assert.equal(await outcomeOf('b.jtl', two), 'met');
  assert.equal(await outcomeOf('c.jtl', one), 'missed');
  assert.equal(await outcomeOf('c.jtl', two), 'unknown');
});

test('a lone secret gets no tag, so a token that changes between runs leaves one label', async (t) => {
  const folder = workFolder(t, { 'a.jtl': jtl([one, 50]), 'b.jtl': jtl([two, 50]) });
  const model = await report([join(folder, 'a.jtl'), join(folder, 'b.jtl')], { budget: [`${one}:p95<1s`] });
  const found = model.variants.map(({ runs, budget }) => [runs[0].labels[0].name, budget]);
  assert.deepEqual(found, Array(2).fill(['/a?token=***', 'met']));
});

test('--gate-variant and a baseline find their variant among those that are masked alike', async (t) => {
  const folder = workFolder(t, { 'quick.jtl': jtl(['a', 50]), 'slow.jtl': jtl(['a', 900]) });
  const [basic, bearer] = ['password: basic', 'password: bearer'];
  const inputs = (...files) => [basic, bearer].map((name, index) => `${name}=${join(folder, files[index])}`);
  const baseline = join(folder, 'report.json');
  await report(inputs('quick.jtl', 'slow.jtl'), { json: baseline });
  const gateOf = async (name) => {
    const options = { baseline, budget: ['p95<+50%'], gateVariant: [name] };
    return (await report(inputs('slow.jtl', 'slow.jtl').reverse(), options)).gate.outcome;
  };
  assert.deepEqual([await gateOf(basic), await gateOf(bearer)], ['missed', 'met']);
});
