// Findings and the default gate on queries and replies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { isSettled } from '../../dist/analyze/judge/settled.js';
import { failedRecording } from '../../dist/model/calls.js';
import { shortenStatement } from '../../dist/text/report/statements.js';
import { readFirstScreen, reportOf } from './builders.js';
import { CUSTOMER, query, shop, usualCalls } from './work-builders.js';
import { main, compared, results, outcome, kinds, plus, loop, LEAKING } from './work-reports.js';

test('the first screen names the repeated query, and the default gate fails on it', () => {
  const report = compared({ ms: 39, ...plus(loop) });
  assert.deepEqual(readFirstScreen(report).split('\n'), [
    'List orders is 3.9 times slower.',
    'Why: 52 queries a request, up from 2, of which 50 are SELECT … FROM customer WHERE id = ?',
    'Where: list_orders (shop/orders.py:45)',
    'Try: Load them in one query.',
  ]);
  assert.deepEqual(kinds(report), ['label-slower', 'more-queries']);
  const unfelt = compared(plus(loop));
  assert.match(
    readFirstScreen(unfelt),
    /^List orders makes 52 queries a request, up from 2\.\nWhy: 50 of its queries are/,
  );
  assert.equal(results(unfelt)['no new repeated query'].outcome, 'missed');
  const baseline = reportOf({ shop: main });
  assert.equal(outcome(reportOf({ shop: shop(plus(loop)) }, { baseline })), 'missed');
  assert.equal(outcome(reportOf({ shop: shop() }, { baseline })), 'met');
});

test('only a loop that is new fails the gate', () => {
  const looping = shop(plus(loop));
  const check = (tree, base) => results(compared(tree, [], base))['no new repeated query']?.outcome;
  assert.equal(check(plus(loop), looping), 'met');
  const wider = query('List orders', CUSTOMER.replace('email', 'email, customer.city'), 50, { line: 47 });
  assert.equal(check(plus(wider, query('List orders', 'SELECT * FROM tax', 1)), looping), 'met');
  assert.equal(check(plus(loop, query('List orders', 'SELECT * FROM item WHERE id = ?', 20)), looping), 'missed');
  assert.equal(check(plus(query('List orders', 'SELECT * FROM tax', 2))), 'met');
  const inNewLabel = { names: ['List orders', 'Get order', 'Export'], ...plus({ ...loop, label: 'Export' }) };
  assert.equal(check(inNewLabel), 'missed');
  assert.equal(outcome(compared(inNewLabel, ['*:queries<=+0'])), 'missed');
  assert.equal(check(inNewLabel, looping), 'met');
  assert.equal(check(plus(loop), shop({ calls: null })), 'unknown');
  assert.equal(check(plus(loop), shop({ calls: [], unhooked: ['asyncpg'] })), 'unknown');
  assert.equal(check({ calls: null }), undefined);
  assert.equal(check({ unhooked: ['mongodb'] }), undefined);
});

test('the default gate does not pass what the extra run could not count, and leaves out what had no probe', () => {
  for (const [fields, reason] of [
    [{ calls: [], seconds: 0, labels: [], problems: ['The probe saw no request.'] }, /saw no request.*--no-calls/],
    [{ extra: { failing: [{ label: 'Get order', errorRate: 0.4 }] } }, /40% of "Get order" failed/],
  ]) {
    const { outcome, reasons } = judgeGate(compared(fields), []);
    assert.deepEqual([outcome, reasons.length], ['unknown', 1]);
    assert.match(reasons[0], reason);
  }
  assert.equal(outcome(compared({ unhooked: ['mongodb'], ...plus(loop) })), 'missed');
  assert.equal(outcome(compared({ unhooked: ['Reactor Netty (WebClient)', '@grpc/grpc-js'] })), 'met');
  const unprobed = { ...compared({ calls: null }, [], shop({ calls: null })), command: 'loadlab run --against main' };
  assert.equal(outcome(unprobed), 'met');
  assert.match(judgeGate(unprobed, []).note, /Queries and leaks were not checked/);
});

test('what the extra run could count on neither side lets a change pass, and the pass says so', () => {
  const strays = (count) => ({ problems: [`Of the queries, ${count} belonged to no request.`] });
  const failing = (label) => ({ extra: { failing: [{ label, errorRate: 0.4 }] } });
  const mongo = { unhooked: ['mongodb'] };
  const blind = { calls: [], seconds: 0, labels: [], liveHeap: [], problems: ['The probe saw no request.'] };
  const ofOneLabel = { labels: [{ label: 'Get order', requests: 120, unfinished: 0, meanMs: 20 }] };
  const judge = (before, after) =>
    judgeGate({ ...compared(after, [], shop(before)), command: 'loadlab run --against main' }, []);
  for (const [before, after, words] of [
    [mongo, mongo, /Not every query was checked: mongodb has no hook/],
    [{}, mongo, /mongodb has no hook/],
    [strays(980), strays('1,020'), /1,020 belonged to no request/],
    [failing('Get order'), failing('Get order'), /40% of "Get order" failed/],
    [blind, blind, /Queries and leaks were not checked/],
    [ofOneLabel, ofOneLabel, /queries of "List orders" were not checked/],
  ]) {
    const { outcome, note } = judge(before, after);
    assert.equal(outcome, 'met', `${words}`);
    assert.match(note, words);
  }
  assert.equal(judge(failing('Get order'), failing('List orders')).outcome, 'unknown');
  for (const fault of [plus(loop), { liveHeap: LEAKING }])
    assert.equal(judge(mongo, { ...mongo, ...fault }).outcome, 'missed');
  const failed = { calls: [], ...failedRecording('It did not start.').extraRun };
  assert.equal(judge(failed, failed).outcome, 'unknown');
});

test('a larger reply is a finding, which the default gate leaves to a budget', () => {
  const report = compared({ bytes: 200_000 });
  assert.match(report.verdict.text, /^List orders replies with 200 kB, up from 2 kB\./);
  assert.deepEqual([kinds(report), outcome(report)], [['larger-reply'], 'met']);
  assert.match(readFirstScreen(compared({ bytes: 200_000, ms: 20 })), /2 times slower.*\nWhy: A reply has 200 kB/);
  assert.deepEqual(kinds(compared({ bytes: 2300 })), []);
});

test('a label is masked in the calls as it is in the runs', () => {
  const names = ['/orders?token=hunter2-first', '/orders?token=hunter2-second'];
  const calls = [query(names[0], CUSTOMER, 50), query(names[1], 'UPDATE users SET password = ? WHERE id = ?', 1)];
  const report = reportOf({ shop: shop({ names, calls }) }, { budgets: [`${names[1]}:queries<=1`] });
  const [variant] = report.variants;
  assert.doesNotMatch(JSON.stringify(report), /hunter2/);
  assert.deepEqual(
    variant.calls.map(({ label, statement }) => [label, statement]),
    variant.labels.map(({ name }, index) => [name, calls[index].statement]),
  );
  assert.equal(variant.budget, 'met');
});

test('a long statement keeps its tables and its condition', () => {
  for (const [statement, short] of [
    [CUSTOMER, 'SELECT … FROM customer WHERE id = ?'],
    ['select c1_0.id,c1_0.name from customer c1_0 where c1_0.id=?', 'select … from customer where id=?'],
    [
      'SELECT "id", "name" FROM "customers" AS "Customer" WHERE "Customer"."id" = ?;',
      'SELECT … FROM customers WHERE id = ?',
    ],
    ['SELECT * FROM "orders" AS "orders" LIMIT ?', 'SELECT * FROM orders LIMIT ?'],
    ['SELECT a, (SELECT max(x) FROM b) FROM a WHERE k = ?', 'SELECT … FROM a WHERE k = ?'],
    ['SELECT count(*) FROM orders', 'SELECT count(*) FROM orders'],
    ['SELECT a.x, b.y FROM a JOIN b ON a.id = b.id', 'SELECT … FROM a JOIN b ON a.id = b.id'],
    [`INSERT INTO orders (${'column, '.repeat(20)}last) VALUES (?, ?)`, 'INSERT INTO orders (…) VALUES (…)'],
    [`UPDATE orders SET ${'column = ?, '.repeat(20)}last = ? WHERE id = ?`, 'UPDATE orders SET … WHERE id = ?'],
    ['GET rates.example.com/rates/:id', 'GET rates.example.com/rates/:id'],
    ['😀'.repeat(200), `${'😀'.repeat(99)}…`],
  ])
    assert.equal(shortenStatement(statement), short);
});

test('the default gate does not pass after an extra run that failed', () => {
  const report = compared({ calls: [], ...failedRecording('It did not start.').extraRun });
  assert.deepEqual([outcome(report), isSettled(report)], ['unknown', true]);
  assert.match(results(report)['no leak'].message, /did not start/);
});

test('a pass claims nothing of a label that the extra run did not know', () => {
  const rows = (...names) => names.map((label) => ({ label, requests: 120, unfinished: 0, meanMs: 20 }));
  const check = (labels, calls) => results(compared({ labels, calls }))['no new repeated query'];
  assert.equal(check(rows('Get order', null), [{ ...loop, label: null }]).outcome, 'unknown');
  assert.equal(check([], []).outcome, 'unknown');
  const { outcome, message } = check(rows('Get order'), usualCalls.slice(2));
  assert.deepEqual([outcome, message.includes('knew no request of "List orders"')], ['unknown', true]);
});

test('a loop that doubled is new, and reading on in a cursor is none', () => {
  const check = (tree, base) => results(compared(tree, [], base))['no new repeated query'].outcome;
  const looping = (count) => plus(query('List orders', CUSTOMER, count));
  assert.equal(check(looping(50), shop(looping(5))), 'missed');
  assert.equal(check(looping(25), shop(looping(20))), 'met');
  assert.equal(check(looping(5), shop(looping(50))), 'met');
  for (const statement of ['FETCH FORWARD ? FROM rows', 'SCAN'])
    assert.equal(check(plus(query('List orders', statement, 20))), 'met');
});
