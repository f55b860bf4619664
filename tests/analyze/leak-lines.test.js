// The line of a leak, and that of a larger reply.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findHandlers } from '../../dist/analyze/calls/handlers.js';
import { addUpAllocations } from '../../dist/analyze/calls/memory.js';
import { reportSchema } from '../../dist/model/report.js';
import { reportOf } from './builders.js';
import { extraRun, heap, query, shop, usualCalls } from './work-builders.js';

const at = (line, name = 'report') => ({ function: name, file: 'shop.py', line });
const findingIn = (report, kind) => reportSchema.parse(report).findings.find((finding) => finding.kind === kind);

test('a leak names the one line or function that accounts for most of its growth', () => {
  const leak = (...shares) => {
    const allocations = shares.map(([site, share]) => ({ ...site, bytesPerRequest: share * 2 ** 20 }));
    return findingIn(
      reportOf({ shop: shop({ liveHeap: heap([60, 120, 180, 240, 300, 318]), allocations }) }),
      'memory-growth',
    );
  };
  assert.match(leak([at(7), 0.9], [at(8), 0.1]).headline, /Most of it is allocated in report \(shop.py:7\)\.$/);
  assert.deepEqual(leak([at(7), 0.4], [at(8), 0.4], [at(20, 'list'), 0.2]).site, at(null));
  assert.equal(leak([at(7), 0.4]).site, undefined);
  assert.equal(leak([at(7), 1], [at(20, 'list'), 3]).site, undefined);
  assert.equal(leak().site, undefined);
});

test('what lines gained is added over processes, and a cache or a backlog gains nothing', () => {
  const requests = Array.from({ length: 40 }, (_, index) => ({ startMs: 100 * index, endMs: 100 * index + 10 }));
  const census = (timeMs, leaked, cached) => ({
    timeMs,
    sites: [
      { ...at(7), bytes: leaked },
      { ...at(8), bytes: cached },
    ],
  });
  const process = [census(-500, 0, 0), census(950, 1000, 9000), census(5000, 4000, 9000)];
  const censuses = [process, process];
  assert.deepEqual(addUpAllocations({ censuses, requests }, 0), [{ ...at(7), bytesPerRequest: 200 }]);
  const backlog = requests.map((request, index) => (index < 30 ? request : { ...request, endMs: null }));
  assert.deepEqual(addUpAllocations({ censuses, requests: backlog }, 0), []);
  assert.deepEqual(addUpAllocations({ censuses: [], requests }, 0), []);
});

test("a label's handler is the outermost line that leads to its calls alone", () => {
  const [logging, signIn, load] = [at(1, 'log'), at(2, 'sign_in'), at(3, 'load')];
  const calls = (...stacks) => [[signIn], ...stacks].map((frames) => ({ frames: [...frames, logging] }));
  const handlers = findHandlers([
    calls([load, at(30, 'find'), at(10, 'list')], [at(11, 'list')]),
    calls([load, at(20, 'get')]),
    calls([at(40, 'one')], [at(50, 'other')]),
    calls(),
  ]);
  assert.deepEqual(handlers, [at(10, 'list'), at(20, 'get'), undefined, undefined]);
});

test('a larger reply names its changed query, or else its handler', () => {
  const labels = extraRun(['List orders', 'Get order']).labels.map((row) => ({ ...row, handler: at(39, 'list') }));
  const reply = (fields, main = shop()) =>
    findingIn(
      reportOf({ main, tree: shop({ bytes: 200_000, ...fields }) }, { against: { ref: 'main', commit: '' } }),
      'larger-reply',
    );
  const changing = (statement) => ({ labels, calls: usualCalls.with(0, query('List orders', statement, 1)) });
  assert.match(reply(changing('SELECT * FROM orders')).headline, /changed query: SELECT .* \(shop\/orders.py:45\)\.$/);
  assert.match(reply({ labels }).headline, /It runs through list \(shop.py:39\)\.$/);
  assert.deepEqual(reply(changing('INSERT INTO log VALUES (?)')).site, at(39, 'list'));
  assert.deepEqual(reply(changing('SELECT * FROM orders'), shop({ calls: null })).site, at(39, 'list'));
  assert.equal(reply({}).site, undefined);
});
