// From a probe's events to what is stored of the extra run.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { findFailingLabels } from '../../dist/analyze/calls/failures.js';
import { labelFinder } from '../../dist/analyze/calls/labels.js';
import { summarizeCalls } from '../../dist/analyze/calls/summary.js';
import { readCallEvents } from '../../dist/read/calls/events.js';
import { workFolder } from '../run/support.js';
import { epochMs, recordingOf, runOf, steady } from './builders.js';

const at = (...lines) => lines.map((line) => ({ function: `f${line}`, file: 'shop.js', line }));
const labelled = (...names) => labelFinder(names.map((name) => ({ name, kind: 'request' })));

/** A load of 8 s and a rest of 2. `serve` writes the events of the request that begins every 100 ms. */
async function summaryOf(t, serve, after = '') {
  const events = [];
  const add = (type, timeMs, fields) => events.push({ type, pid: 1, timeMs, id: events.length, ...fields }) - 1;
  for (let turn = 0; turn < 80; turn++) {
    let request;
    const begin = (type, fromMs, toMs, fields) => {
      const id = add(type, 100 * turn + fromMs, { request, ...fields });
      if (toMs !== null) add('end', 100 * turn + toMs, { id });
      return id;
    };
    const probe = {
      request: (label, ms) => (request = begin('request', 0, ms, { label, route: 'GET /' })),
      query: (fromMs, toMs, statement, frames) =>
        begin('query', fromMs, toMs, { statement, system: 'postgresql', frames }),
      http: (fromMs, toMs, url, frames) => begin('http', fromMs, toMs, { method: 'GET', url, frames }),
      take: (fromMs, toMs, frames, poolId = 1) =>
        begin('pool', fromMs, toMs, { pool: 'Pool', poolId, size: 1, frames }),
      release: (id, ms, byCollector) => add('release', 100 * turn + ms, { id, byCollector }),
    };
    serve(probe, turn);
  }
  const text = events.map((event) => `${JSON.stringify(event)}\n`).join('') + after;
  const read = await readCallEvents(join(workFolder(t, { calls: text }), 'calls'));
  return summarizeCalls(read, labelled('List orders', 'Other'), { fromMs: 0, toMs: 8000, restedMs: 10_000 });
}

const rowsOf = ({ calls }) =>
  calls.map((call) => [call.statement, call.perRequest, call.msPerRequest, call.repeats, call.line]);

test('statements are added up by the line that calls a shared helper, without the first requests', async (t) => {
  const summary = await summaryOf(t, (probe, turn) => {
    probe.request('List%20orders', 20);
    if (turn === 0) probe.query(0, 1, 'SHOW server_version', at(5, 9, 30));
    probe.query(1, 3, 'SELECT * FROM orders', at(5, 9, 40));
    for (const id of [1, 2, 3])
      probe.query(3 * id, 3 * id + 3, `SELECT * FROM customer WHERE id = ${id}`, at(5, 9, 45));
  });
  assert.deepEqual(rowsOf(summary), [
    ['SELECT * FROM customer WHERE id = ?', 3, 9, 3, 45],
    ['SELECT * FROM orders', 1, 2, 1, 40],
  ]);
  assert.deepEqual(summary.extraRun.labels, [{ label: 'List orders', requests: 60, unfinished: 0, meanMs: 20 }]);
});

test('a line that makes two statements for one caller is no helper', async (t) => {
  const summary = await summaryOf(t, (probe, turn) => {
    probe.request('Other', 20);
    probe.query(0, 2, 'SELECT a', at(10, 20 + (turn % 2)));
    if (turn % 2) probe.query(2, 3, 'SELECT b', at(10, 21));
  });
  assert.deepEqual(
    summary.calls.map(({ line }) => line),
    [10, 10],
  );
});

test('calls at once share their time, one after the reply takes none, and a word that varies is a parameter', async (t) => {
  const summary = await summaryOf(t, (probe) => {
    probe.request('Other', 20);
    for (const currency of ['EUR', 'USD']) probe.http(0, 10, `http://rates.example.com/rates/${currency}`, at(7));
    probe.query(25, 60, 'DELETE FROM old', at(8));
  });
  assert.deepEqual(rowsOf(summary), [
    ['GET rates.example.com/rates/:id', 2, 10, 2, 7],
    ['DELETE FROM old', 1, 0, 1, 8],
  ]);
});

test('a pool names who holds it, and who only waits', async (t) => {
  const { extraRun } = await summaryOf(t, (probe) => {
    probe.request('Other', 90);
    probe.release(probe.take(0, 0, at(11)), 80);
    probe.query(0, 20, 'SELECT a', at(12));
    probe.request('List%20orders', 90);
    probe.release(probe.take(30, 80, at(21)), 90);
  });
  const [{ fullShare, holders }] = extraRun.pools;
  assert.equal(fullShare, 0.5);
  assert.deepEqual(
    holders.map(({ label, line, meanHeldMs, busyShare, leaked }) => [label, line, meanHeldMs, busyShare, leaked]),
    [
      ['Other', 11, 80, 0.25, 0],
      ['List orders', 21, 10, 0, 0],
    ],
  );
});

test('a connection is lost when its request is over and silent, or the collector returned it', async (t) => {
  const { extraRun } = await summaryOf(t, (probe, turn) => {
    if (turn % 20) return;
    probe.request('Other', 5);
    probe.take(0, 1, at(1));
    probe.release(probe.take(0, 1, at(2)), 500, true);
    // Its client has gone, but its query goes on.
    probe.request('Other', 5);
    probe.take(0, 1, at(3));
    probe.query(1, null, 'SELECT a', at(3));
    probe.request('Other', null);
    probe.take(0, 1, at(4));
  });
  const leaked = Object.fromEntries(extraRun.pools[0].holders.map(({ line, leaked }) => [line, leaked]));
  assert.deepEqual(leaked, { 1: 4, 2: 4, 3: 0, 4: 0 });
});

test('silence and damage are problems, and a last line that was cut off is not', async (t) => {
  const problemsOf = async (...given) => (await summaryOf(t, ...given)).extraRun.problems.join();
  const serve = (probe) => probe.request('Other', 1);
  assert.match(await problemsOf(() => {}), /saw no request/);
  assert.match(await problemsOf(serve, '{"ty\n{"ty'), /could not be read/);
  assert.equal(await problemsOf(serve, '{"ty'), '');
  assert.match(await problemsOf((probe) => (probe.query(1, 2, 'SELECT a'), serve(probe))), /80 belonged to no request/);
});

test('a request has the label that it names or that its path fits, and otherwise none', () => {
  const find = labelled('Buy', 'GET /orders/:id', 'POST /orders/:id', '/orders/new', '/list?a', '/list?b');
  const labelOf = (route, label = null) => find({ route, label });
  assert.equal(labelOf('GET /cart', 'Buy'), 'Buy');
  assert.equal(labelOf('POST /orders/7', '/orders/7'), 'POST /orders/:id');
  assert.equal(labelOf('GET /orders/new'), '/orders/new');
  assert.equal(labelOf('GET /list', '/list?b'), '/list?b');
  assert.deepEqual([labelOf('GET /list'), labelOf('GET /cart')], [null, null]);
  assert.equal(labelled('Buy')({ route: 'GET /cart', label: null }), 'Buy');
  assert.equal(labelled('Buy')({ route: 'POST /login', label: 'Log in' }), null);
});

test('a connection that each worker takes once and keeps is not lost', async (t) => {
  const { extraRun } = await summaryOf(t, (probe, turn) => {
    probe.request('Other', 5);
    if (turn < 4) probe.take(0, 1, at(1), turn);
    if (turn < 8) probe.take(0, 1, at(2), turn % 4);
  });
  const leaked = Object.fromEntries(extraRun.pools[0].holders.map(({ line, leaked }) => [line, leaked]));
  assert.deepEqual(leaked, { 1: 0, 2: 8 });
});

test('a loop takes from its first query to its last, less the other statements within it', async (t) => {
  const { calls } = await summaryOf(t, (probe) => {
    probe.request('Other', 60);
    for (const turn of [0, 1, 2, 3, 4]) probe.query(10 * turn, 10 * turn + 1, 'SELECT * FROM customer', at(45));
    probe.query(12, 15, 'SELECT * FROM tax', at(46));
  });
  assert.deepEqual(
    calls.map((call) => [call.msPerRequest, call.loopMsPerRequest]),
    [
      [5, 38],
      [3, undefined],
    ],
  );
});

test('a label is failing in the extra run only beyond the measured runs, and not for being cut off', () => {
  const names = ['Limited', 'Flaky', 'Cut off', 'Fine'];
  const load = (isFailing) =>
    steady(40, 8, (_, index) => {
      const label = names[index % 4];
      return { label, ms: 5, ...(isFailing(label, index >> 2) && { error: 'HTTP 500' }) };
    });
  const isFlaky = (label, turn) => label === 'Flaky' && turn % 4 === 0;
  const extra = load((label, turn) => isFlaky(label, turn) || turn >= { Limited: 35, 'Cut off': 70 }[label]);
  const failing = findFailingLabels(recordingOf(extra), epochMs + 7000, ({ name }) => name, [runOf(load(isFlaky))]);
  assert.deepEqual(failing, [{ label: 'Limited', errorRate: 0.5 }]);
});
