import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { formatMark, logMarks } from '../../dist/model/server-log.js';
import { readExceptions } from '../../dist/read/exceptions.js';

const mark = (name, second) => formatMark(logMarks[name], second * 1000);

async function read(t, lines, run = { startMs: 10_000, endMs: 20_000 }) {
  const folder = mkdtempSync(join(tmpdir(), 'loadlab-log-'));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'server.log'), lines.join('\n'));
  return (await readExceptions(join(folder, 'server.log'), run)).map(({ text, count }) => `${count} ${text}`);
}
const underLoad = (t, ...lines) => read(t, [mark('ready', 1), mark('begins', 9), ...lines, mark('ends', 21)]);

test("each runtime's exceptions are found, and the rest of a log is not", async (t) => {
  const pool = 'sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached';
  const hikari = 'java.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available';
  const npgsql = 'Npgsql.NpgsqlException (0x80004005): The pool has been exhausted';
  for (const [line, text] of [
    [`${pool} (Background on this error at: https://example.com/e)`, pool],
    [`10:00:00 ERROR [exec-1] threw exception [Request processing failed: ${hikari}] with root cause`, hikari],
    [`      ${npgsql}`, npgsql],
    [
      '\x1b[31mError: timeout exceeded when trying to connect\x1b[0m\r',
      'Error: timeout exceeded when trying to connect',
    ],
    ['error: relation "orders" does not exist', 'error: relation "orders" does not exist'],
    [JSON.stringify({ level: 50, stack: 'TypeError: no order\n    at list', msg: 'failed' }), 'TypeError: no order'],
    ['java.lang.NullPointerException', 'java.lang.NullPointerException'],
  ]) {
    const others = ['    except ValueError: pass', 'GET /orders 500 Internal Server Error', 'x'.repeat(1e6)];
    assert.deepEqual(await underLoad(t, line, ...others, line), [`2 ${text}`]);
  }
});

test('an exception that a trace quotes twice counts once', async (t) => {
  const trace = ['PoolError: full', '  parent: TimeoutError: late', '  original: TimeoutError: late', '}'];
  assert.deepEqual(await underLoad(t, ...trace, ...trace), ['2 PoolError: full', '2 TimeoutError: late']);
});

test('values and secrets are masked, and what differs between exceptions of one kind', async (t) => {
  const found = await underLoad(
    t,
    ...[30001, 30002, 30007].map((ms) => `TimeoutException: no connection after ${ms}ms`),
    'UniqueViolation: Key (name)=(Ada Lovelace) already exists for ada@example.com',
    'DataError: invalid input syntax for type integer: "lovelace"',
    'Error: cannot reach postgres://shop:hunter2secret@db/shop',
  );
  assert.deepEqual([found.length, found[0]], [4, '3 TimeoutException: no connection after …']);
  assert.doesNotMatch(found.join(), /lovelace|ada@|hunter2/i);
});

test("only those of the run's own load count, and none that start-up had too", async (t) => {
  const log = [
    ...['ImportError: no cache 1', mark('ready', 1), 'WarmError: early', 'StepError: both'],
    ...[mark('begins', 9), 'ImportError: no cache 2', 'StepError: both', mark('ends', 21)],
    ...[mark('begins', 29), 'LaterError: second step', mark('ends', 41), 'StopError: killed'],
  ];
  assert.deepEqual(await read(t, log), ['1 StepError: both']);
  assert.deepEqual(await read(t, log, { startMs: 30_000, endMs: 40_000 }), ['1 LaterError: second step']);
  assert.deepEqual(await read(t, ['Error: in a log of an earlier release']), []);
});

test('a quoted word is kept only as a name in the code or the schema', async (t) => {
  for (const [logged, shown = logged] of [
    ["IntegrityError: Duplicate entry 'lovelace' for key 'name'", 'IntegrityError: Duplicate entry … for key …'],
    ['LookupError: user "lovelace" is unknown', 'LookupError: user … is unknown'],
    ["AttributeError: 'NoneType' object has no attribute 'price'"],
    ["TypeError: Cannot read properties of undefined (reading 'id')"],
  ])
    assert.deepEqual(await underLoad(t, logged), [`1 ${shown}`]);
});
