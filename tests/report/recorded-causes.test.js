// Real runs of the shops of tests/runtimes, each with one planted fault, recorded on a crowded machine.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { render, report } from '../../dist/index.js';
import { readFirstScreen } from '../analyze/builders.js';

const recorded = (name) => fileURLToPath(new URL(`../fixtures/with-calls/${name}`, import.meta.url));
const blameIn = ({ runs: [{ diagnoses, culprits }] }) => [
  diagnoses[0].cause,
  ...culprits.map(({ file, line, labels }) => `${file}:${line} ${labels}`),
];

for (const [name, statement, ...blame] of [
  ['node-n-plus-one', /FROM "customer"/, 'repeated-query', 'routes/orders.cjs:10 List orders'],
  ['node-slow-call', /GET .*\/rates\//, 'slow-call', 'routes/orders.cjs:24 Price'],
  ['node-connection-leak', /Sequelize pool \(10 connections\)/, 'connection-leak', 'routes/report.cjs:10 Report'],
  ['python-small-pool', /QueuePool \(1 connection\)/, 'pool-exhausted', 'shop.py:99 Report'],
]) {
  test(`${name} gets its cause, statement and line with nothing to compare it to`, async () => {
    const [variant] = (await report(recorded(name))).variants;
    assert.deepEqual(blameIn(variant), blame);
    assert.match(variant.runs[0].culprits[0].statement, statement);
  });
}

test('a dropped index is named beside the healthy shop, which is not blamed', async () => {
  const both = await report([`main=${recorded('node-none')}`, `branch=${recorded('node-dropped-index')}`]);
  assert.deepEqual(both.variants.map(blameIn), [['none'], ['slow-query', 'routes/orders.cjs:18 Events']]);
  assert.match(readFirstScreen(both), /FROM event WHERE order_id = \?.*\nWhere: .*routes\/orders\.cjs:18/);
});

test("the page quotes the exception in a leaking shop's log", async () => {
  const leaking = await report(recorded('node-connection-leak'));
  assert.equal(leaking.variants[0].runs[0].exceptions[0].count, 146);
  assert.match(await render(leaking, 'markdown'), /ConnectionAcquireTimeoutError.*Operation timeout.* 146 times/);
});

test('a service that awaits its calls is not blamed when five busy loops starve it', async () => {
  const [variant] = (await report(recorded('node-starved'))).variants;
  assert.deepEqual([blameIn(variant), variant.runs[0].diagnoses[0].isStarvedOfCpu], [['cpu-saturation'], true]);
});
