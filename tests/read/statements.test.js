import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stripSql, stripUrl } from '../../dist/read/calls/statements.js';

const CASES = {
  postgresql: [
    [`SELECT "t1"."a2" FROM t1\n WHERE id = 17 AND x > -1.5e3;`, 'SELECT "t1"."a2" FROM t1 WHERE id = ? AND x > ?'],
    [
      `UPDATE u SET p = 'it''s', q = E'a\\'b', r = 'c:\\', ok = true WHERE id = $12`,
      'UPDATE u SET p = ?, q = ?, r = ?, ok = ? WHERE id = ?',
    ],
    [`SELECT $x$ 'a' $$ b $x$, a::text /* user='ann' */ FROM t -- 42`, 'SELECT ?, a::text FROM t'],
    ['SELECT a FROM t WHERE id IN ($1::INTEGER, $2::INTEGER, $3::INTEGER)', 'SELECT a FROM t WHERE id IN (?)'],
    ['SELECT a FROM t WHERE id IN ($1::INTEGER)', 'SELECT a FROM t WHERE id IN (?)'],
    ['SELECT a FROM t WHERE id IN (%(id_1)s, %s, :id, -4)', 'SELECT a FROM t WHERE id IN (?)'],
    [`INSERT INTO t (a, b) VALUES (1, 'x'), (2, 'y'),(3, 'z')`, 'INSERT INTO t (a, b) VALUES (?)'],
    [`INSERT INTO t (a) VALUES ('cut off in the middle`, 'INSERT INTO t (a) VALUES (?'],
    ['RELEASE SAVEPOINT "s1402_x7"', 'RELEASE SAVEPOINT ?'],
  ],
  mysql: [
    [
      "SELECT `it's` FROM t WHERE a = \"ann\" AND b = 'x\\'y' AND c = 0xFF # 7",
      "SELECT `it's` FROM t WHERE a = ? AND b = ? AND c = ?",
    ],
  ],
  sqlite: [
    [
      'SELECT "a" FROM "t" WHERE "t"."b" = "u"."b" AND c = "ann" AND d IN ("x", "y")',
      'SELECT "a" FROM "t" WHERE "t"."b" = "u"."b" AND c = ? AND d IN (?)',
    ],
  ],
  redis: [['HGETALL', 'HGETALL']],
};

test('a statement loses its literals, parameters and comments', () => {
  for (const [system, cases] of Object.entries(CASES))
    for (const [sent, stored] of cases) assert.equal(stripSql(sent, system), stored);
});

test('no string leaves a trace, whatever it holds and wherever the statement is cut', () => {
  const pieces = ["'", '"', '`', '\\', '--', '/*', '*/', '$$', '#', '\n', '(', ' ', 'é'];
  let seed = 7;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const quoters = {
    postgresql: (text) => `'${text.replaceAll("'", "''")}'`,
    sqlite: (text) => `'${text.replaceAll("'", "''")}'`,
    mysql: (text) => `'${text.replace(/['"\\]/g, '\\$&')}'`,
  };
  for (let round = 0; round < 600; round++) {
    const [system, quote] = Object.entries(quoters)[round % 3];
    const text = () => Array.from({ length: 4 }, () => `${pieces[random(pieces.length)]}ZQ`).join('');
    const sent = `UPDATE t SET a = ${quote(text())}, b = ${quote(text())} WHERE c = 1`;
    assert.equal(stripSql(sent, system), 'UPDATE t SET a = ?, b = ? WHERE c = ?', sent);
    assert.doesNotMatch(stripSql(sent.slice(0, random(sent.length)), system), /Z|Q/, sent);
  }
});

test('a call keeps its method, host and the words of its path', () => {
  assert.equal(
    stripUrl('GET', 'https://ann:pw@api.example.com:8443/v2/users/17/ann@example.com?q=1'),
    'GET api.example.com:8443/v2/users/:id/:id',
  );
  assert.equal(stripUrl('POST', 'http://127.0.0.1:43117/rates'), 'POST 127.0.0.1/rates');
  assert.equal(
    stripUrl('POST', 'https://example.com/Hooks/getUserById/TQWBNM/xKQpzRtvLMWahbNcYDefGhJk'),
    'POST example.com/Hooks/getUserById/:id/:id',
  );
  assert.equal(stripUrl('GET', 'no address'), 'GET');
});
