// A scenario's `postgres` and `services`, with the real PostgreSQL.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { postgresAccount } from '../../dist/run/services/postgres-account.js';
import { client, createCluster, query, serveCluster } from '../../dist/run/services/postgres-cluster.js';
import { loadSeed } from '../../dist/run/services/seed.js';
import { startInTempFolder } from '../../dist/run/services/service.js';
import { committed } from './repository.js';
import { assertRefused, filesNamed, loadlab, reportOf, workFolder } from './support.js';

const LOAD = { route: '/', rate: 5, duration: '1s' };
const SEED = "CREATE TABLE item (name text); INSERT INTO item VALUES ('Café');\n";
const LISTEN = `require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT, '127.0.0.1');`;

/** Migrates as it starts, and notes what it then finds at each address. */
const shop = (migration) => `
  const psql = (sql, ...address) => String(require('child_process').execFileSync('psql', [...address, '-XAtc', sql])).trim();
  const { DATABASE_URL, JDBC_DATABASE_URL, OWN_URL, RATES_URL, NOTES } = process.env;
  psql("CREATE ROLE reader; INSERT INTO item VALUES ('${migration}')");
  console.log('Connected to', DATABASE_URL);
  fetch(RATES_URL).then((reply) => reply.json()).then((rates) => {
    const [items, ...same] = [DATABASE_URL, JDBC_DATABASE_URL.replace('jdbc:', ''), OWN_URL].map((url) =>
      psql("SELECT string_agg(name, ' ') FROM item", '-d', url));
    require('fs').appendFileSync(NOTES, JSON.stringify({ items, same, rates }) + '\\n');
    ${LISTEN}
  });`;

const RATES = `
  const seen = { isProbed: Boolean(process.env.LOADLAB_PROBE_FILE), hasDatabase: process.env.STORE === process.env.DATABASE_URL };
  require('http').createServer((_, reply) => reply.end(JSON.stringify(seen))).listen(process.env.PORT, '127.0.0.1');`;

test('each side of a comparison has its own seed, migration and services, also when both are up', async (t) => {
  const { folder, write } = await committed(t, { 'shop.js': shop('old'), 'seed.sql': SEED, '.gitignore': 'results\n' });
  const notes = join(workFolder(t), 'notes.jsonl');
  write('shop.js', shop('new'));
  write('seed.sql', SEED.replace('Café', 'Tea'));
  write('rates.js', RATES);
  const scenario = {
    ...{ ...LOAD, repeat: 1, warmup: '0s', calls: true, command: 'node shop.js', postgres: { seed: 'seed.sql' } },
    services: { rates: { command: 'node rates.js', ready: '/health', env: { STORE: '${DATABASE_URL}' } } },
    env: { NOTES: notes, OWN_URL: 'postgres://${PGUSER}:${PGPASSWORD}@${PGHOST}:${PGPORT}/${PGDATABASE}' },
  };
  write('s.yaml', JSON.stringify(scenario));
  const env = { DATABASE_URL: 'postgres://inherited', PGSERVICE: 'inherited' };
  const { stdout, stderr } = await loadlab(folder, ['run', 's.yaml', '--against', 'main', '--json', '-'], { env });
  assert.match(stderr, /main and Working tree, together/);
  assert.doesNotMatch(stderr, /did not finish|Nothing connected/);

  const starts = readFileSync(notes, 'utf8').trim().split('\n').map(JSON.parse);
  assert.ok(starts.length >= 4, 'each side has an extra run too');
  assert.deepEqual(new Set(starts.map(({ items }) => items)), new Set(['Café old', 'Tea new']));
  for (const { items, same, rates } of starts)
    assert.deepEqual([same, rates], [[items, items], { isProbed: false, hasDatabase: true }]);
  for (const { runs } of JSON.parse(stdout).variants) assert.match(runs[0].versions.PostgreSQL, /^\d\d/);
  for (const log of filesNamed(join(folder, 'results'), /^server\.log$/))
    assert.match(readFileSync(log, 'utf8'), /loadlab:\$\{PGPASSWORD\}@/);
});

test("hooks get the addresses, and a busy service's CPU is not the server's", async (t) => {
  const scenario = {
    ...{ ...LOAD, duration: '4s', calls: false, command: 'node shop.js', postgres: {} },
    services: { 'busy-worker': { command: 'node -e "for(;;);"', ready: false } },
    before: 'psql -Xc "CREATE TABLE item AS SELECT 7"',
    after: 'psql -XAtc "TABLE item" && node -p process.env.BUSY_WORKER_URL',
  };
  const folder = workFolder(t, { 's.yaml': scenario, 'shop.js': LISTEN });
  const { generator } = (await reportOf(folder, ['run', 's.yaml'])).variants[0].runs[0];
  assert.ok(generator.dependencyCores > 2 * generator.serverCores, JSON.stringify(generator));
  assert.match(readFileSync(filesNamed(folder, /^after\.log$/)[0], 'utf8'), /^7\s+http:\/\/127\.0\.0\.1:\d+/);
});

test('a seed that fails stops the batch before any run, and a service that fails is named', async (t) => {
  const own = { ...LOAD, command: 'node shop.js' };
  const folder = workFolder(t, {
    'shop.js': LISTEN,
    'rates.js': 'console.error("no rates"); process.exit(1);',
    'seed.sql': `${SEED}INSERT INTO itme VALUES (1);\n`,
    'seed.yaml': { ...own, postgres: { seed: 'seed.sql' } },
    'service.yaml': { ...own, postgres: {}, services: { rates: { command: 'node rates.js' } } },
  });
  assertRefused(await loadlab(folder, ['run', 'seed.yaml']), /seed\.sql:2: ERROR: +relation "itme" does not exist/);
  assert.deepEqual(filesNamed(folder, /^server\.log$/), []);
  assertRefused(
    await loadlab(folder, ['run', 'service.yaml']),
    /Nothing connected to the database[^]*"rates" exited with code 1 before it was ready[^]*no rates/,
    3,
  );
});

test('what pg_dump writes is a seed, although its owner is not there', async (t) => {
  const folder = workFolder(t);
  const [account, logFile] = [await postgresAccount(), join(folder, 'postgresql.log')];
  const { child: postgres, stop } = await startInTempFolder(account.tempFolder, 'postgresql', async (own) =>
    serveCluster(await createCluster(own, account, logFile), { logFile }),
  );
  t.after(stop);
  const run = async (...statements) => {
    for (const sql of statements) await query(postgres, sql);
  };
  await run('CREATE ROLE shop', 'CREATE ROLE reader', 'CREATE DATABASE shop OWNER shop');
  await query(postgres, `SET ROLE shop; ${SEED} GRANT SELECT ON item TO reader`, 'shop');
  const { command, env } = client(postgres, 'psql', 'shop');
  const dumps = { 'plain.sql': '-Fp', 'custom.dump': '-Fc', 'archive.tar': '-Ft', folder: '-Fd', 'create.sql': '-C' };
  for (const [name, flag] of Object.entries(dumps))
    await execa(command.replace(/psql(?=(\.exe)?$)/, 'pg_dump'), [flag, '-f', join(folder, name)], { env });
  writeFileSync(join(folder, 'plain.sql.gz'), gzipSync(readFileSync(join(folder, 'plain.sql'))));
  await run('DROP DATABASE shop', 'DROP ROLE shop, reader');

  const load = async (name) => {
    await run('DROP DATABASE IF EXISTS loadlab', 'DROP DATABASE IF EXISTS shop');
    return loadSeed(postgres, { path: join(folder, name), folder }, logFile);
  };
  for (const name of [...Object.keys(dumps), 'plain.sql.gz'])
    assert.deepEqual(await query(postgres, 'SELECT name, length(name) FROM item', await load(name)), ['Café|4'], name);

  writeFileSync(join(folder, 'cut.sql.gz'), readFileSync(join(folder, 'plain.sql.gz')).subarray(0, 200));
  writeFileSync(join(folder, 'cut.dump'), readFileSync(join(folder, 'custom.dump')).subarray(0, 200));
  writeFileSync(join(folder, 'include.sql'), '\\i missing.sql\n');
  writeFileSync(join(folder, 'open.sql'), `BEGIN; ${SEED}`);
  for (const name of ['cut.sql.gz', 'cut.dump', 'include.sql', 'open.sql'])
    await assert.rejects(load(name), { exitCode: 2, message: /failed, so nothing was run/ }, name);
});

test('a warm server is started again after a missed step, which has wedged it', async (t) => {
  // It breaks for good at its hundredth request, of which the warm-up sends at most 16.
  const fragile = `let requests = 0;
    require('http').createServer((_, reply) => {
      const isWedged = ++requests >= 100;
      setTimeout(() => reply.writeHead(isWedged ? 503 : 200).end(), 300);
    }).listen(process.env.PORT, '127.0.0.1');`;
  const search = { warmup: '1s', capacity: { start: 120, steps: 2, duration: '1s' }, budget: ['error-rate<1%'] };
  const scenario = { ...search, calls: false, route: '/', command: 'node shop.js' };
  const { stdout } = await loadlab(workFolder(t, { 's.yaml': scenario, 'shop.js': fragile }), [
    'run',
    's.yaml',
    '--json',
    '-',
  ]);
  const [lower, first] = JSON.parse(stdout).variants[0].capacity.steps;
  assert.deepEqual([lower.ratePerSecond, lower.errorRate, first.errorRate > 0], [60, 0, true]);
});
