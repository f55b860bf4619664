// Real runs of the shops of tests/runtimes, each with one planted fault, as `node bench/causes.js --keep DIR` records them.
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

const countWords = (text = '') => text.split(' ').length;
const compared = (name) => report([`main=${recorded(`${name.split('-')[0]}-none`)}`, `branch=${recorded(name)}`]);
const JAVA = 'com/example/shop/Shop.java';

for (const [name, statement, ...blame] of [
  ['node-n-plus-one', /FROM "customer"/, 'repeated-query', 'routes/orders.cjs:10 List orders'],
  ['node-dropped-index', /FROM "event"/, 'slow-query', 'routes/orders.cjs:18 Events'],
  ['node-slow-call', /GET .*\/rates\//, 'slow-call', 'routes/orders.cjs:24 Price'],
  ['node-small-pool', /Sequelize pool \(1 connection\)/, 'pool-exhausted', 'routes/report.cjs:10 Report'],
  ['node-connection-leak', /Sequelize pool \(10 connections\)/, 'connection-leak', 'routes/report.cjs:10 Report'],
  ['python-n-plus-one', /FROM customer/, 'repeated-query', 'shop.py:65 List orders'],
  ['python-dropped-index', /FROM event/, 'slow-query', 'shop.py:75 Events'],
  ['python-small-pool', /QueuePool \(1 connection\)/, 'pool-exhausted', 'shop.py:99 Report'],
  ['python-connection-leak', /QueuePool \(10 connections\)/, 'connection-leak', 'shop.py:97 Report'],
  ['jvm-n-plus-one', /FROM customer/, 'repeated-query', `${JAVA}:92 List orders`],
  ['jvm-dropped-index', /FROM event/, 'slow-query', `${JAVA}:101 Events`],
  ['jvm-slow-call', /GET .*\/rates\//, 'slow-call', `${JAVA}:111 Price`],
  ['jvm-small-pool', /\(1 connection\)/, 'pool-exhausted', `${JAVA}:121 Report`],
  ['jvm-connection-leak', /\(10 connections\)/, 'connection-leak', `${JAVA}:119 Report`],
  ['dotnet-n-plus-one', /GET .*\/rates\//, 'slow-call', 'Orders/Orders.cs:27 List orders'],
  ['dotnet-slow-call', /GET .*\/rates\//, 'slow-call', 'Orders/Orders.cs:37 Price'],
]) {
  test(`${name} gets its cause, statement and line, alone and beside the healthy shop`, async () => {
    const [healthy, faulty] = (await compared(name)).variants;
    // Nothing but a budget or the other side says that a query of 15 ms is slow.
    const budget = name.endsWith('dropped-index') ? ['Events:p95<5ms'] : [];
    const [alone] = (await report(recorded(name), { budget })).variants;
    assert.deepEqual([healthy, faulty, alone].map(blameIn), [['none'], blame, blame]);
    for (const { runs } of [faulty, alone]) {
      const [{ headline, remedy }] = runs[0].diagnoses;
      assert.match(runs[0].culprits[0].statement, statement);
      assert.ok(remedy && Math.max(countWords(headline), countWords(remedy)) <= 20, `${headline}: ${remedy}`);
    }
  });
}

for (const runtime of ['node', 'python', 'jvm', 'dotnet']) {
  test(`the healthy shop on ${runtime} is told where its time goes, and is not blamed`, async () => {
    for (const budget of [[], ['p95<1s']]) {
      const { variants, findings } = await report(recorded(`${runtime}-none`), { budget });
      assert.deepEqual([blameIn(variants[0]), findings], [['none'], []]);
      assert.match(variants[0].runs[0].diagnoses[0].headline, /^\d+% of the request time goes to /);
    }
  });
}

test('a memory leak and a larger reply are findings, and neither is put down to a slow query', async () => {
  for (const [name, kind, ...blame] of [
    ['python-memory-leak', 'memory-growth', 'none'],
    ['jvm-larger-reply', 'larger-reply', 'none', `${JAVA}:88 List orders`],
  ]) {
    const { variants, findings } = await compared(name);
    assert.deepEqual([findings.map((each) => each.kind), blameIn(variants[1])], [[kind], blame]);
  }
});

test('the first screen names a dropped index by its statement and its line', async () => {
  const screen = readFirstScreen(await compared('node-dropped-index'));
  assert.match(screen, /FROM event WHERE order_id = \?[^]*routes\/orders\.cjs:18/);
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
