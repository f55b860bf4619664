// What the Node probe records in the extra run, beyond single drivers: see clients.test.js for those.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { node } from '../../../dist/runtimes/node/attach.js';
import { startPostgres, startRates } from '../calls/servers.js';
import { scratchFolder, startProbed, until } from '../probed.js';
import { describeLine, findMark, measureGrowth, startRecorded } from '../recorded.js';
import { prepareShop } from './shop.js';

const [shop, postgres, rates] = await Promise.all([prepareShop(), startPostgres(), startRates()]);
after(() => Promise.all([postgres.stop(), rates.stop()]));
const urls = { DATABASE_URL: postgres.url, RATES_URL: rates.url };

const startShop = (t, FAULT) => startRecorded(t, node, shop, { ...urls, FAULT });
const faultAt = (file, fault) => findMark(shop.folder, `routes/${file}.cjs`, `FAULT:${fault}`);
const ofType = (events, type) => events.filter((event) => event.type === type);
const serve = (handler) => `require('node:http').createServer(${handler}).listen(process.env.PORT, '127.0.0.1');`;

function project(t, files, args = ['main.js']) {
  const folder = scratchFolder(t, files);
  if (!Object.keys(files).some((name) => name.startsWith('node_modules'))) {
    symlinkSync(shop.env.NODE_PATH, join(folder, 'node_modules'), 'junction');
  }
  return { command: process.execPath, args, folder, env: urls };
}

describe("the Node probe's calls", { concurrency: 2 }, () => {
  test('an N+1 and an outgoing call have their statements and lines', async (t) => {
    const service = await startShop(t, 'n-plus-one');
    const { request, calls } = await service.send('/orders?page=1');
    assert.equal(request.route, 'GET /orders');
    const [, ...repeated] = ofType(calls, 'query');
    assert.deepEqual(repeated.map(describeLine), Array(30).fill(faultAt('orders', 'n-plus-one')));
    assert.ok(
      repeated.every(
        ({ statement, frames }) => /FROM "customer"/.test(statement) && frames[0].function === 'listOrders',
      ),
    );

    const outgoing = ofType((await service.send('/price/3')).calls, 'http');
    assert.deepEqual(outgoing.map(describeLine), [faultAt('orders', 'slow-call')]);
    await until(() => service.readings().some(({ hasClients }) => hasClients));
  });

  test('a connection that is kept has its line, and no release', async (t) => {
    const service = await startShop(t, 'connection-leak');
    for (let count = 0; count < 9; count++) await service.send('/report');
    const kept = ofType(service.events(), 'pool').filter(({ release }) => !release);
    assert.deepEqual(kept.map(describeLine), Array(2).fill(faultAt('report', 'connection-leak')));
  });

  test('the live heap shows a leak of buffers', async (t) => {
    const growth = await measureGrowth(await startShop(t, 'memory-leak'), '/report', 100);
    assert.ok(growth > 8e6 && growth < 14e6, `${growth} bytes`);
  });

  test('a timer that a request leaves behind keeps none of its objects alive', async (t) => {
    const main = serve(`async (request, response) => {
      request.rows = Buffer.alloc(100_000);
      await null;
      setTimeout(Object, 60_000);
      response.end();
    }`);
    const growth = await measureGrowth(await startRecorded(t, node, project(t, { 'main.js': main })), '/', 100);
    assert.ok(growth < 3e6, `${growth} bytes`);
  });

  test('a query after the body was read keeps its request, and a timer loses it', async (t) => {
    const main = `const pool = new (require('pg').Pool)({ connectionString: process.env.DATABASE_URL });
      const app = require('express')().use(require('express').text());
      app.get('/health', (_, response) => response.end());
      app.post('/', (_, response) => {
        setTimeout(() => pool.query('SELECT 2'), 2500);
        pool.query('SELECT 1', () => response.end());
      });
      app.listen(process.env.PORT, '127.0.0.1');`;
    const service = await startRecorded(t, node, project(t, { 'main.js': main }));
    const { request } = await service.send('/', { method: 'POST', body: 'x'.repeat(90_000) });
    await until(() => ofType(service.events(), 'query').length === 2);
    const queries = ofType(service.events(), 'query').map((query) => query.request);
    assert.deepEqual(queries, [request.id, null]);
  });

  const TYPESCRIPT = `import { createServer } from 'node:http';
    interface Rate {
      rate: number;
    }

    async function readRate(): Promise<Rate> {
      const reply = await fetch(process.env.RATES_URL!);
      return (await reply.json()) as Rate;
    }
    createServer(async (_, response) => response.end(String((await readRate()).rate))).listen(Number(process.env.PORT), '127.0.0.1');`;
  const LOADERS = {
    tsx: ['--import', import.meta.resolve('tsx'), 'src/main.ts'],
    'tsx, as an ES module': ['--import', import.meta.resolve('tsx'), 'src/main.mts'],
    'ts-node': ['--require', 'ts-node/register/transpile-only', 'src/main.ts'],
  };
  for (const [loader, args] of Object.entries(LOADERS)) {
    test(`TypeScript has its lines under ${loader}`, async (t) => {
      const tsconfig = '{ "compilerOptions": { "target": "ES2016", "module": "CommonJS" } }';
      const service = await startRecorded(
        t,
        node,
        project(t, { [args[2]]: TYPESCRIPT, 'tsconfig.json': tsconfig }, args),
      );
      assert.deepEqual((await service.send('/')).calls.map(describeLine), [`${args[2]}:7`]);
    });
  }

  test("the service's errors, stores and unhandled rejections are as without the probe", async (t) => {
    const main = `const pool = new (require('pg').Pool)({ connectionString: process.env.DATABASE_URL, max: 1 });
      const store = new (require('node:async_hooks').AsyncLocalStorage)();
      const ask = (name) => new Promise((done) => store.run(name, () => pool.query('SELECT 1', () => done(store.getStore()))));
      ${serve(`async (request, response) => {
        if (request.url === '/health') return response.end();
        const stores = await Promise.all([ask('first'), ask('second')]);
        const client = await pool.connect();
        client.query('SELECT missing');
        const [error] = await require('node:events').once(process, 'unhandledRejection');
        const thrown = await (async () => client.query(null))().catch(String);
        const { stackTraceLimit, prepareStackTrace } = Error;
        const globals = [stackTraceLimit, typeof prepareStackTrace, typeof gc, require('node:vm').runInNewContext('typeof gc')];
        response.end(JSON.stringify([stores, error.code, thrown, globals, Object.keys(response)]));
      }`)}`;
    const prepared = project(t, { 'main.js': main });
    const [hooked, plain] = await Promise.all(
      [{}, { LOADLAB_CALLS_FILE: undefined }].map(async (variables) => {
        const { port } = await startRecorded(t, node, prepared, variables);
        return (await fetch(`http://127.0.0.1:${port}`)).json();
      }),
    );
    assert.equal(plain[1], '42703');
    assert.deepEqual(hooked, plain);
  });

  test('a request over HTTP/2 has its label and its calls', async (t) => {
    const main = `const server = require('node:http2').createServer(async (request, response) => {
        for await (const chunk of request) await fetch(process.env.RATES_URL + chunk);
        response.end();
      });
      server.listen(0, '127.0.0.1', () => {
        const session = require('node:http2').connect('http://127.0.0.1:' + server.address().port);
        session.request({ ':method': 'POST', 'loadlab-label': 'Inner' }).end('/rates/EUR').resume();
      });
      ${serve('(_, reply) => reply.end()')}`;
    const service = await startRecorded(t, node, project(t, { 'main.js': main }));
    await until(() => service.events().some(({ label, end }) => label === 'Inner' && end));
    const { id } = service.events().find(({ label }) => label === 'Inner');
    const calls = ofType(service.events(), 'http').map((call) => [call.request, describeLine(call)]);
    assert.deepEqual(calls, [[id, 'main.js:2']]);
  });

  test('a driver without a hook is named once', async (t) => {
    const service = await startRecorded(
      t,
      node,
      project(t, { 'main.js': `require('memjs'); ${serve('(_, reply) => reply.end()')}` }),
    );
    await service.send('/');
    assert.deepEqual(
      ofType(service.events(), 'unhooked').map(({ driver }) => driver),
      ['memjs'],
    );
    await until(() => service.readings().some(({ hasClients }) => hasClients));
  });

  test('a service has clients only once it opens a socket', async (t) => {
    const main = serve(
      `async ({ url }, reply) => reply.end(url === '/call' ? (await fetch(process.env.RATES_URL)).url : '')`,
    );
    const service = await startProbed(t, node, project(t, { 'main.js': main }));
    await until(async () => (await service.request('/')) === 200 && service.readings().length > 3);
    assert.ok(service.readings().every(({ hasClients }) => !hasClients));
    await service.request('/call');
    await until(() => service.readings().at(-1).hasClients);
  });
});
