// Every hooked driver, ORM and HTTP client against its real server, as ES modules and compiled to CommonJS.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { buildSync } from 'esbuild';
import { node } from '../../../dist/runtimes/node/attach.js';
import { startMysql, startPostgres, startRates, startRedis } from '../calls/servers.js';
import { scratchFolder, until } from '../probed.js';
import { describeLine, findMark, startRecorded } from '../recorded.js';
import { node24Folder } from '../versions.js';
import { matrix } from '../../wide.js';
import { buildSqlite3, installPackages } from './packages.js';

const [packages, node24] = await Promise.all([installPackages(), node24Folder()]);
await buildSqlite3(packages);
const servers = await Promise.all([startPostgres, startMysql, startRedis, startRates].map((start) => start()));
const rude = createServer((socket) => socket.once('data', () => socket.destroy())).listen(0, '127.0.0.1');
await once(rude, 'listening');
after(() => Promise.all([rude.close(), ...servers.map(({ stop }) => stop())]));
const [POSTGRES_URL, MYSQL_URL, REDIS_URL, RATES_URL] = servers.map(({ url }) => url);
const env = { POSTGRES_URL, MYSQL_URL, REDIS_URL, RATES_URL, RUDE_URL: `http://127.0.0.1:${rude.address().port}` };

const administrator = await createRequire(join(packages, '_'))('mysql2/promise').createConnection(MYSQL_URL);
await administrator.query('CREATE USER shop IDENTIFIED WITH mysql_native_password');
await administrator.query('GRANT SELECT ON *.* TO shop');
await administrator.end();

const group = (file, system, statement, pools) =>
  Object.entries(pools).map(([name, pool]) => ({ name, pool, file, system, statement }));
const CLIENTS = [
  ...group('postgres.mjs', 'postgresql', /^select .*(pg_sleep|"customer")/i, {
    pg: 'pg.Pool',
    'pg-callback': 'pg.Pool',
    'pg-cursor': 'pg.Pool',
    postgres: 'postgres.js pool',
    'postgres-transaction': 'postgres.js pool',
    sequelize: 'Sequelize pool',
    knex: 'knex pool (tarn)',
    'knex-returned': 'knex pool (tarn)',
    typeorm: 'pg.Pool',
    drizzle: 'pg.Pool',
  }),
  ...group('mysql.mjs', 'mysql', /^SELECT \? AS id/, {
    mysql2: 'mysql2 pool',
    'mysql2-prepared': 'mysql2 pool',
    'mysql2-events': 'mysql2 pool',
    mysql: 'mysql pool',
  }),
  ...group('redis.mjs', 'redis', /^GET$/, { ioredis: null, redis: null }),
  ...group('redis.mjs', 'redis', /^PIPELINE$/, { 'ioredis-pipeline': null, 'redis-pipeline': null }),
  ...group('sqlite.mjs', 'sqlite', /^SELECT json\(\?\)/, {
    'better-sqlite3': null,
    sqlite3: null,
    'node-sqlite': null,
  }),
  ...group('http.mjs', undefined, undefined, { fetch: null, http: null, undici: null, axios: null, got: null }),
];
/** Node 20 has no node:sqlite, and is too old for these builds of the others. */
const NEEDS_24 = ['node-sqlite', 'better-sqlite3', 'sqlite3'];

/** The repository has the service in api/. */
function prepare(t, { command = process.execPath, isCompiled, isOlder, bundled = [] }) {
  const root = scratchFolder(t);
  const folder = join(root, 'api');
  cpSync(join(import.meta.dirname, 'clients'), folder, { recursive: true });
  symlinkSync(packages, join(root, 'node_modules'), 'junction');
  // Copies, as the probe knows a driver by the name of its real folder.
  for (const alias of isOlder ? ['postgres-3', 'ioredis-5'] : []) {
    cpSync(join(packages, alias), join(folder, 'node_modules', alias.split('-')[0]), { recursive: true });
  }
  if (isOlder) symlinkSync(join(packages, 'redis-4'), join(folder, 'node_modules', 'redis'), 'junction');
  const compiled = { entryPoints: ['server.mjs'], outfile: 'built/server.cjs', bundle: true, sourcemap: true };
  const { dependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const external = Object.keys(dependencies).filter((name) => !bundled.includes(name));
  const asCommonJs = { platform: 'node', external, supported: { 'dynamic-import': false } };
  if (isCompiled) buildSync({ absWorkingDir: folder, ...compiled, ...asCommonJs });
  return { root, command, folder, args: [isCompiled ? compiled.outfile : 'server.mjs'], env };
}

const withoutTransaction = (calls) =>
  calls.filter(({ type, statement }) => type !== 'pool' && !/^(begin|commit|rollback)\s*$/.test(statement));

async function checkClient(service, root, { name, pool, file, system, statement }) {
  const [callLine, poolLine = callLine] = ['CALL', 'POOL'].map((mark) =>
    findMark(root, `api/${file}`, `${mark}:${name}`),
  );
  // As the trial does. At first use, an ORM asks for the server's version.
  await service.send(`/${name}`);
  const replies = await Promise.all(Array.from({ length: 6 }, () => service.send(`/${name}`)));
  for (const { body, calls } of replies) {
    assert.equal(body, '7');
    const made = withoutTransaction(calls);
    assert.deepEqual(made.map(describeLine), [callLine]);
    const [call] = made;
    assert.equal(call.end.failed, undefined);
    if (system) assert.ok(call.system === system && statement.test(call.statement), call.statement);
    else assert.equal(`${call.method} ${call.url}`, `GET ${RATES_URL}/rates/EUR`);

    const waits = calls.filter(({ type }) => type === 'pool');
    const described = waits.map((wait) => [wait.pool, wait.size, describeLine(wait)]);
    assert.deepEqual(described, pool ? [[pool, 2, poolLine]] : []);
    assert.ok(waits.every(({ end }) => end.timeMs <= call.timeMs));
  }

  if (!name.endsWith('-pipeline')) {
    const { status, calls } = await service.send(`/${name}?fail`);
    assert.deepEqual([status, ...withoutTransaction(calls).map(({ end }) => end.failed)], [500, true]);
  }
  await until(() => service.events().every(({ type, end, release }) => type !== 'pool' || end?.failed || release));
}

const WAYS = {
  'ES modules, with older drivers': { isOlder: true },
  'ES modules on Node 24': { command: join(node24, 'node') },
  'CommonJS with a source map, with older drivers': { isOlder: true, isCompiled: true },
};
for (const [way, options] of matrix(Object.entries(WAYS), 2)) {
  test(`Node: calls from ${way}`, async (t) => {
    const clients = CLIENTS.filter(({ name }) => options.command || !NEEDS_24.includes(name));
    const prepared = prepare(t, options);
    const variables = { LOADLAB_PROJECT: prepared.root, CLIENTS: clients.map(({ name }) => name).join() };
    const service = await startRecorded(t, node, prepared, variables);
    for (const client of clients) await t.test(client.name, () => checkClient(service, prepared.root, client));

    const events = service.events();
    const firstMs = events.find(({ type }) => type === 'request').timeMs;
    const isStray = ({ type, request, timeMs }) => type === 'query' && request === null && timeMs > firstMs;
    assert.deepEqual(
      events.filter((event) => ['unhooked', 'problem'].includes(event.type) || isStray(event)),
      [],
    );
    assert.ok(!JSON.stringify(events).includes('secret'));
  });
}

test('Node: drivers that were bundled into the service are named as unhooked', async (t) => {
  const clients = ['postgres', 'mysql', 'ioredis'];
  const service = await startRecorded(t, node, prepare(t, { isCompiled: true, bundled: clients }), {
    CLIENTS: clients.join(),
  });
  for (const name of clients) assert.equal((await service.send(`/${name}`)).body, '7');
  await service.send('/health');
  const named = service.events().flatMap(({ driver }) => driver ?? []);
  assert.deepEqual(
    named.sort(),
    ['MySQL', 'PostgreSQL', 'Redis'].map((name) => `a bundled ${name} driver`),
  );
});
