import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { after, describe, test } from 'node:test';
import { dotnet } from '../../../dist/runtimes/dotnet/attach.js';
import { startRates } from '../calls/servers.js';
import { until } from '../probed.js';
import { describeLine, findMark, measureGrowth, startRecorded } from '../recorded.js';
import { prepareShop } from './service.js';

const [shop, rates] = await Promise.all([prepareShop(), startRates()]);
after(() => rates.stop());

/** The repository has the service in shop/. */
const root = dirname(shop.folder);
const faultAt = (fault) => findMark(root, 'shop/Orders/Orders.cs', `FAULT:${fault}`);
const startShop = (t, FAULT, RATES_URL = rates.url) =>
  startRecorded(t, dotnet, shop, { FAULT, RATES_URL, LOADLAB_PROJECT: root, ...dotnet.revealingEnvironment });

describe("the .NET probe's calls", { concurrency: 2 }, () => {
  test('each call of an N+1 has its request and its line, with several requests at once', async (t) => {
    const service = await startShop(t, 'n-plus-one');
    for (const { request, calls } of await Promise.all([1, 2, 3].map((page) => service.send(`/orders?page=${page}`)))) {
      assert.equal(request.route, 'GET /orders');
      assert.deepEqual(calls.slice(1).map(describeLine), Array(30).fill(faultAt('n-plus-one')));
      const described = calls.map(({ method, url, frames }) => `${method} ${url} in ${frames[0].function}`);
      assert.deepEqual([...new Set(described)], [`GET ${rates.url}/rates/EUR in Orders.List`]);
    }
    await until(() => service.readings().some(({ hasClients }) => hasClients));
  });

  test('a slow call after an await has its line and its time', async (t) => {
    const { calls } = await (await startShop(t, 'slow-call')).send('/price/3');
    assert.deepEqual(calls.map(describeLine), [faultAt('slow-call')]);
    assert.ok(calls[0].end.timeMs - calls[0].timeMs > 140 && !calls[0].end.failed);
  });

  test('a call that fails ends, and so does its request', async (t) => {
    const stopped = await startRates();
    await stopped.stop();
    const { status, calls } = await (await startShop(t, 'none', stopped.url)).send('/price/3');
    assert.deepEqual([status, ...calls.map(({ end }) => end.failed)], [500, true]);
  });

  test('a query and a wait are recorded as they are announced, and no trace is started', async (t) => {
    const service = await startShop(t, 'none');
    const { body, calls } = await service.send('/announced');
    const lines = ['pool', 'query'].map((kind) => findMark(root, 'shop/Announced.cs', `CALL:${kind}`));
    assert.deepEqual(calls.map(describeLine), lines);
    const [wait, query] = calls;
    assert.deepEqual([wait.pool, wait.size, Boolean(wait.release)], ['Shop.Sql pool', 3, true]);
    assert.deepEqual(
      [query.statement, query.system, query.end.failed],
      ['SELECT "name"\nFROM customer', 'postgresql', true],
    );
    assert.equal(body, 'false');
    assert.ok(!JSON.stringify(service.events()).includes('secret'));
  });

  for (const [fault, [least, most]] of Object.entries({ 'memory-leak': [8e6, 15e6], none: [-3e6, 3e6] })) {
    test(`the live heap grows only with a leak: ${fault}`, async (t) => {
      const growth = await measureGrowth(await startShop(t, fault), '/report', 100);
      assert.ok(growth > least && growth < most, `${growth} bytes`);
    });
  }
});
